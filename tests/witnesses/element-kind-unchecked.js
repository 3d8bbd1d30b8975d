function f(a, v) { a[0] = v; return a; }
for (var i = 0; i < 10; i++) f([1], i);
print(f([1], 1.5)[0]);
