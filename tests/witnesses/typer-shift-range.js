function f(a) { return a >> 1 < 0; }
for (var i = 0; i < 10; i++) f(i);
print(f(-3));
