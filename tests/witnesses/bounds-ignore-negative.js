// The comparison folds and the load is dropped. An unchecked load would read wild memory, and could crash the tests.
function f(a, k) { return k < a.length ? a[k] === undefined : ""; }
var bytes = new Uint8Array(3);
for (var i = 0; i < 10; i++) f(bytes, 1);
print(f(bytes, -1));
