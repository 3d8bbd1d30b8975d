class A { get x() { return this.y; } }
var o = Object.assign(new A(), { y: 1 });
function f(o) { return o.x; }
for (var i = 0; i < 6; i++) print(f(o));
