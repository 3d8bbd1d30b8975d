function f(a) { return a ? 1 : 2; }
for (var i = 0; i < 10; i++) f("a");
print(f(""));
