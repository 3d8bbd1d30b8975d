function f() { const one = 1; return one << 33; }
for (var i = 0; i < 10; i++) f();
print(f());
