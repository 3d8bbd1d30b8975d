function f(a) { return a % 5; }
for (var i = 0; i < 10; i++) f(i);
print(1 / f(-5));
