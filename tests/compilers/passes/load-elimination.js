function f(o, p) { o.x = 1; p.y = 2; return o.x; }
for (var i = 0; i < 6; i++) f({ x: 0 }, { y: 0 });
