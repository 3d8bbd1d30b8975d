function g(a, b) { return b; }
function f(a) { return g(a); }
for (var i = 0; i < 10; i++) f(i);
print(f(1));
