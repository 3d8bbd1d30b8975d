function f(a, b) { return (a * b) | 0; }
for (var i = 0; i < 10; i++) f(2000000001, 2000000001 + i);
print(f(2000000001, 2000000003));
