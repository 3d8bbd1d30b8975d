function f(o, g) { const a = o.x; g(o); return o.x - a; }
var calls = [(o) => o.x++, (o) => (o.x += 2)];
for (var i = 0; i < 10; i++) f({ x: 1 }, calls[i & 1]);
print(f({ x: 1 }, calls[0]));
