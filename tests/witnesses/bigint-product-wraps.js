function f(a) { return a * a; }
for (var i = 0; i < 10; i++) f(3n);
print(f(2n ** 40n));
