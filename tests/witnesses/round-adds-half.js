function f(a) { return Math.round(a); }
for (var i = 0; i < 10; i++) f(1.5);
print(f(0.49999999999999994));
