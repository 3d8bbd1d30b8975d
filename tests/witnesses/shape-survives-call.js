function f(o, g) { o.x; g(o); return o.y; }
var calls = [() => 1, () => 2];
for (var i = 0; i < 10; i++) f({ x: 1 }, calls[i & 1]);
print(f({ x: 1 }, (o) => (o.y = 2)));
