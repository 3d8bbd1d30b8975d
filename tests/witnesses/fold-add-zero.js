function f(a) { return a + 0; }
for (var i = 0; i < 10; i++) f(i + 0.5);
print(1 / f(-0));
