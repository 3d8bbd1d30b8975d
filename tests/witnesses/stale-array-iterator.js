function f(a) { for (const x of a) return x; }
for (var i = 0; i < 10; i++) f([5]);
Array.prototype[Symbol.iterator] = Array.prototype.keys;
print(f([5]));
