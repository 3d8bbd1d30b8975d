function f(x) { return typeof x === "number" ? x + 1 : 0; }
for (var i = 0; i < 10; i++) f(i);
print(f(0.5));
