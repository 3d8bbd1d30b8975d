// Generators, iterators and array methods: summaries of a stream of records.
function* sales(count) {
  for (let id = 0; id < count; id++) yield { id, shop: `shop ${id % 37}`, price: ((id * 7919) % 1000) / 10, items: 1 + (id % 5) };
}
function* where(source, test) {
  for (const item of source) if (test(item)) yield item;
}
function* batches(source, size) {
  let batch = [];
  for (const item of source) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
}
class Range {
  constructor(end) { this.end = end; }
  [Symbol.iterator]() {
    let next = 0;
    return { next: () => (next < this.end ? { value: next++, done: false } : { value: undefined, done: true }) };
  }
}
const totals = new Map();
let checksum = 0;
for (const batch of batches(where(sales(700000), ({ items }) => items !== 3), 50)) {
  const amounts = batch.map(({ price, items }) => price * items);
  const mean = amounts.reduce((sum, amount) => sum + amount, 0) / amounts.length;
  batch.filter((_, index) => amounts[index] > mean).forEach(({ shop, items }) => totals.set(shop, (totals.get(shop) ?? 0) + items));
  for (const index of new Range(amounts.length)) checksum += Math.round(amounts[index]) & index;
}
print(checksum, [...totals].sort(([, a], [, b]) => b - a).map(([shop, items]) => `${shop}: ${items}`).join());
