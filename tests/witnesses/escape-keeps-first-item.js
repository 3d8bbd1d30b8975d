function f(x, c) { var a = [1, 2]; if (c) a[0] = x; return a[0]; }
for (var i = 0; i < 12; i++) f(i, i & 1);
print(f(7, 1));
