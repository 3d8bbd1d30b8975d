function f(x) { return x / 10; }
for (var i = 0; i < 10; i++) f(i + 0.5);
print(f(3));
