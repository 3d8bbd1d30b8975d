function f(n) { return Math.abs((n & 255) - 300) * -0.5; }
for (var i = 0; i < 6; i++) f(i);
