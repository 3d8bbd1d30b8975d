function f(a) { return BigInt.asIntN(8, a); }
for (var i = 0; i < 10; i++) f(1n);
print(f(200n));
