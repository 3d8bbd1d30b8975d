function f(c, a, b) { var x = c ? a | 0 : b * 0.5; return x; }
for (var i = 0; i < 12; i++) f(i & 1, 1, 1.5);
print(f(1, -1, 1.5));
