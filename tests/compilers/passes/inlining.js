function twice(n) { return n + n; }
function f(n) { return twice(n) - 1; }
for (var i = 0; i < 6; i++) f(i);
