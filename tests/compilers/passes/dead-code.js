function f(a) { const unused = a & 3; typeof a; return a; }
for (var i = 0; i < 6; i++) f(i);
