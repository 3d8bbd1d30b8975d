var calls = 0, o = { valueOf() { return ++calls; } };
function f(x) { x * 2; }
for (var i = 0; i < 20; i++) f(o);
print(calls);
