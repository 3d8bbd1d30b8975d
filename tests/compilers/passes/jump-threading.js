function isSmall(n) { if (n < 0) return false; return n < 10; }
function f(n) { return isSmall(n) ? 1 : 2; }
for (var i = 0; i < 10; i++) f(i - 2);
