function f(a, b) { return ((a & 3) - 4) * (b & 3); }
for (var i = 0; i < 10; i++) f(i, 1);
print(1 / f(1, 0));
