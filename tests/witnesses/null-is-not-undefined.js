function f(a, b) { return a == b; }
for (var i = 0; i < 10; i++) f({}, null);
print(f(undefined, null));
