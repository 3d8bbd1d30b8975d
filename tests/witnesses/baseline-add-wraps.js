function f(a, b) { return a + b; }
for (var i = 0; i < 10; i++) f(i, 1);
print(f(2147483647, 1));
