function f(a) { return a * 1.5 ? 1 : 2; }
for (var i = 0; i < 10; i++) f(i + 0.5);
print(f(NaN));
