function f(a) { a.pop(); a.length = 2; return a[1]; }
for (var i = 0; i < 10; i++) f([1, 2]);
print(f([1, 2]));
