function g(x) { return x + 1; }
function f(a, b) { var kept = a + 1; g(b); return kept | 1; }
for (var i = 0; i < 10; i++) f(i, i);
print(f(1, 0.5));
