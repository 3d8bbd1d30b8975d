function f(a, b) { return a * b + b * a; }
for (var i = 0; i < 6; i++) f(i + 1, 2);
