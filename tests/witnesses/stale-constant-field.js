const o = { size: 1 };
function f() { return o.size; }
for (var i = 0; i < 10; i++) f();
o.size = 2;
print(f());
