function f(a, b) { return a * b; }
for (var i = 0; i < 10; i++) f(i, 1);
print(1 / f(0, -1));
