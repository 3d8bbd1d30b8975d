function f(a) { return a.filter(x => x > 1); }
for (var i = 0; i < 10; i++) f([1, 2, 3]);
print(f([1, 2, 3]));
