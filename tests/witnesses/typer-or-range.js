function f(a, b) { return ((a & 4) | (b & 3)) > 4; }
for (var i = 0; i < 10; i++) f(i, 1);
print(f(4, 1));
