function f(n) { return (n & 1 ? n + 1 : 0.5) * 3; }
for (var i = 0; i < 6; i++) f(i);
