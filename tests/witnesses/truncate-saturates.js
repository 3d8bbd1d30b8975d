function f(a) { return a | 0; }
for (var i = 0; i < 10; i++) f(1.5);
print(f(2 ** 63 + 2 ** 20));
