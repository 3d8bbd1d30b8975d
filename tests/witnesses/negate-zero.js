function f(a) { return -a; }
for (var i = 0; i < 10; i++) f(i + 1);
print(1 / f(0));
