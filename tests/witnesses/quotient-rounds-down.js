function f(a) { return (a / 4) | 0; }
for (var i = 0; i < 10; i++) f(8);
print(f(-5));
