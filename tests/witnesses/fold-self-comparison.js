function f(a) { return a === a; }
for (var i = 0; i < 10; i++) f(0.5);
print(f(NaN));
