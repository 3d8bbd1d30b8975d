function f(a, b) { a.x = 1; b.x = 2; return a.x; }
for (var i = 0; i < 10; i++) f({ x: 0 }, { x: 0 });
var o = { x: 0 };
print(f(o, o));
