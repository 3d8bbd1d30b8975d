function f(a, i, j) { a[i] = 1; a[j] = 2; return a[i]; }
for (var i = 0; i < 10; i++) f([0, 0], 0, 1);
print(f([0, 0], 1, 1));
