function C() {}
function f() { return new C(); }
for (var i = 0; i < 10; i++) f();
C.prototype = { x: 1 };
print(f().x);
