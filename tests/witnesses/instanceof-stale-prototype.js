function C() {}
var o = new C();
function f() { return o instanceof C; }
for (var i = 0; i < 10; i++) f();
C.prototype = {};
print(f());
