function f(a) { return a[1]; }
for (var i = 0; i < 10; i++) f([1, , 3]);
Array.prototype[1] = 2;
print(f([1, , 3]));
