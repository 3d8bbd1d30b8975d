function f(n) { var last, turns = 0; for (let i = 0; i < n && turns < 9; i++) { turns++; last = () => i; } return turns; }
for (var i = 0; i < 10; i++) f(2);
print(f(5));
