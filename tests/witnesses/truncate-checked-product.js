function f(a, b) { return (a * b) | 0; }
for (var i = 0; i < 10; i++) f(i, 3);
print(f(2147483647, 2147483647));
