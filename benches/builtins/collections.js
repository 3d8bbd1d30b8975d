const objects = numbers.map((n) => ({ n }));
function churn(map, keys) {
  for (const key of keys) map.set(key, key);
  for (const key of keys) sink = map.get(key);
  for (const key of keys) map.delete(key);
}
bench("Map of numbers", () => churn(new Map(), numbers));
bench("Map of strings", () => churn(new Map(), words));
bench("WeakMap", () => churn(new WeakMap(), objects));
bench("small Map", repeat(500, (i) => new Map().set(i, i).has(i)));
bench("Set from, iterate", () => [...new Set(objects)]);
bench("Set algebra", () => new Set(numbers).difference(new Set([1, 2, 3])).union(new Set(words)));
bench("iterator helpers", () => numbers.values().map((n) => n + 1).filter((n) => n & 1).drop(5).toArray());
