function f(n) { const size = 4; return size > 2 ? (n | 0) * (size - 3) : -1; }
for (var i = 0; i < 6; i++) f(i);
