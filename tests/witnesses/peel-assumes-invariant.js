function f(n) { var a = 0, b = 0; for (var i = 0; i < n; i++) { a = b; b = i; } return a; }
for (var i = 0; i < 10; i++) f(1);
print(f(5));
