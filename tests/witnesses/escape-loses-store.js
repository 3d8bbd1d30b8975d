function f(a) { var o = { x: 1 }; if (a & 1) o.x = 2; return o.x; }
for (var i = 0; i < 10; i++) f(i);
print(f(0), f(1));
