function f(a) { const b = a * 2; return b === b; }
for (var i = 0; i < 10; i++) f(0.5);
print(f(NaN));
