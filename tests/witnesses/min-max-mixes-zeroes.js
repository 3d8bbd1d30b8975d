function f(a, b) { return Math.min(a * 1.5, b * 1.5); }
for (var i = 0; i < 10; i++) f(0.5, 1);
print(1 / f(-0, 0));
