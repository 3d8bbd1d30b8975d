class A { m() { return 1; } }
class B { m() { return 2; } }
class C { m() { return 3; } }
var all = [new A(), new B(), new C()];
function f(o) { return o.m(); }
for (var i = 0; i < 10; i++) f(all[i % 3]);
print(all.map(f));
