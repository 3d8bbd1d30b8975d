function f(n) { const low = n & 255; return low < 300 ? low * 3 + 1 : 0; }
for (var i = 0; i < 6; i++) f(i);
