class A { set x(v) {} }
function f(o) { return (o.x = 1); }
for (var i = 0; i < 10; i++) f(new A());
print(f(new A()));
