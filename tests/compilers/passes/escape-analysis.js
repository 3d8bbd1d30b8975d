function f(n) { const o = { x: 1 }; if (n & 1) o.x = n; return o.x + n; }
for (var i = 0; i < 6; i++) f(i);
