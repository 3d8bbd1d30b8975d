function f(g) { const o = { x: 0 }; o.x = g(); return o; }
var calls = [() => [], () => [1]];
for (var i = 0; i < 10; i++) f(calls[i & 1]);
var kept = f(() => (%CollectGarbage(0), [2]));
%CollectGarbage(0);
for (i = 0; i < 2; i++);
print(kept.x);
