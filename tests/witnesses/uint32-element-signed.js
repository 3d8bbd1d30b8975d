function f(a) { return a[0]; }
for (var i = 0; i < 10; i++) f(new Uint32Array(1));
print(f(Uint32Array.of(-1)));
