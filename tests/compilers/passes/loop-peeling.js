function f(o) { let sum = 0; for (let k = 0; k < 1; k++) sum += o.x; return sum; }
for (var i = 0; i < 6; i++) f({ x: i });
