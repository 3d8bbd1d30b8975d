// Classes, private fields, Map and Set: shortest routes over a grid, with a binary heap.
class Heap {
  #items = [];
  #before;
  constructor(before) { this.#before = before; }
  get size() { return this.#items.length; }
  push(item) {
    const items = this.#items;
    let at = items.push(item) - 1;
    while (at > 0 && this.#before(item, items[(at - 1) >> 1])) {
      items[at] = items[(at - 1) >> 1];
      at = (at - 1) >> 1;
    }
    items[at] = item;
  }
  pop() {
    const items = this.#items;
    const [first, last] = [items[0], items.pop()];
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && this.#before(items[child + 1], items[child])) child++;
      if (!this.#before(items[child], last)) break;
      items[at] = items[child];
      at = child;
    }
    if (items.length > 0) items[at] = last;
    return first;
  }
}
class Town {
  roads = [];
  constructor(id) { this.id = id; }
  connect(to, length) { this.roads.push({ to, length }); }
}
const SIDE = 90;
const towns = Array.from({ length: SIDE * SIDE }, (_, id) => new Town(id));
for (const town of towns) {
  for (const step of [1, -1, SIDE, -SIDE]) {
    const to = towns[town.id + step];
    if (to) town.connect(to, 1 + ((town.id * 31 + to.id * 17) % 23));
  }
}
function furthest(start) {
  const [best, settled, heap] = [new Map([[start, 0]]), new Set(), new Heap((a, b) => a.distance < b.distance)];
  heap.push({ town: start, distance: 0 });
  while (heap.size > 0) {
    const { town, distance } = heap.pop();
    if (settled.has(town)) continue;
    settled.add(town);
    for (const { to, length } of town.roads) {
      if (distance + length >= (best.get(to) ?? Infinity)) continue;
      best.set(to, distance + length);
      heap.push({ town: to, distance: distance + length });
    }
  }
  return Math.max(...best.values());
}
print(Array.from({ length: 60 }, (_, round) => furthest(towns[round * 97])).join());
