function f(a, o) { var n = a * 0.1; return [o.x, n]; }
for (var i = 0; i < 10; i++) f(i, { x: 1 });
print(f(1, { y: 1, x: 2 }));
