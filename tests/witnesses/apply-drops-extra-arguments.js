function g(a, b) { return b; }
function forward() { return g.apply(this, arguments); }
function f() { return forward(1, 2); }
for (var i = 0; i < 10; i++) f();
print(f());
