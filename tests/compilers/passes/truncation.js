function f(a, b) { return (a + b + a) | 0; }
for (var i = 0; i < 6; i++) f(i, 1);
