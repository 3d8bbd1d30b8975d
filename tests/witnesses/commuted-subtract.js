function f(a, b) { return [a - b, b - a]; }
for (var i = 0; i < 10; i++) f(i, 1);
print(f(5, 3));
