function f(a) { return String.fromCharCode(a); }
for (var i = 0; i < 10; i++) f(65);
print(f(321) === "A");
