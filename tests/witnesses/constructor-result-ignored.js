function C() { return { x: 1 }; }
function f() { return new C().x; }
for (var i = 0; i < 10; i++) f();
print(f());
