function f(a) { var x = a > 3 ? 1 : -0; return x; }
for (var i = 0; i < 10; i++) f(i);
print(1 / f(0));
