function f(a) { return a % 5 < 0; }
for (var i = 0; i < 10; i++) f(i);
print(f(-3));
