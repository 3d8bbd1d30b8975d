function f(x, n, o) { var y = x * 1.1, m = n | 1; o.toFixed(); return y + m; }
for (var i = 0; i < 10; i++) f(i + 0.5, i, 1);
print(f(0.3, 0, 1));
