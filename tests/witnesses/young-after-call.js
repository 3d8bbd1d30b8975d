function f(g) { const o = { x: 0 }; o.x = g(); return o; }
var calls = [() => 1, () => 2];
for (var i = 0; i < 10; i++) f(calls[i & 1]);
var litter = () => { for (var k = 0; k < 9; k++) new Array(1e5); };
var kept = f(() => (litter(), [2]));
litter();
print(kept.x);
