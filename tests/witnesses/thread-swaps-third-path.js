function sign(a) { if (a < 0) return false; if (a > 5) return a > 7; return true; }
function f(a) { return sign(a) ? 1 : 2; }
for (var i = 0; i < 10; i++) f([-1, 8, 1][i % 3]);
print(f(1));
