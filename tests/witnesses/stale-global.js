var g = 1;
function f() { return g; }
for (var i = 0; i < 10; i++) f();
g = 2;
print(f());
