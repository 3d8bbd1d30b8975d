function f(a, o) { return (a ? null : o) ? 1 : 2; }
for (var i = 0; i < 10; i++) f(i & 1, {});
print(f(0, {}));
