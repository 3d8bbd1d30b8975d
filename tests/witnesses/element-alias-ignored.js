function f(a, j) { a[0] = 1; a[j] = 2; return a[0]; }
for (var i = 0; i < 10; i++) f([0, 0], 1);
print(f([0, 0], 0));
