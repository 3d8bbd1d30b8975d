function f(a) { return a >>> 0; }
for (var i = 0; i < 10; i++) f(i);
print(f(-1));
