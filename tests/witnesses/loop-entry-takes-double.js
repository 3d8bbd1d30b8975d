function f(a) { for (let k = 0; k < 1; k++) a = a + 1; return a; }
for (var i = 0; i < 10; i++) f(i);
print(f(0.5));
