function f(a, b) { return a <= b; }
for (var i = 0; i < 10; i++) f(i + 0.5, 3);
print(f(NaN, 1));
