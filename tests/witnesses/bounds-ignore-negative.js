function f(s, k) { return k < s.length ? s.charCodeAt(k) : 0; }
for (var i = 0; i < 10; i++) f("abc", 1);
print(f("abc", -1));
