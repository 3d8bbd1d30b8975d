function f(a) { return a[0] < 0; }
for (var i = 0; i < 10; i++) f(Int16Array.of(1));
print(f(Int16Array.of(-1)));
