function f(o, n) { return o.x * n + Math.abs(n); }
for (var i = 0; i < 6; i++) f({ x: 0.5 }, i);
