var p = { x: 1 }, o = Object.create(p);
function f(o) { return o.x; }
for (var i = 0; i < 10; i++) f(o);
p.x = 2;
print(f(o));
