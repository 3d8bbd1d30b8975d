var a = new Uint8ClampedArray(1);
function f(v) { a[0] = v; }
for (var i = 0; i < 10; i++) f(2.5);
print(a[0]);
