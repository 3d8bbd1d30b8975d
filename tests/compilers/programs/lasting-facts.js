// Each fact is relied on across a call, and then broken inside one.
class Point { constructor(x) { this.px = x; } }
const origin = { level: 1, inner: new Point(3) };
const hooks = [() => 0, () => 1];
function across(point, hook) { const before = point.px; hook(point); return [before, point.px, point.py, origin.level, origin.inner.px]; }
const breaks = [
  (point) => (point.py = 1),
  (point) => (point.px = -1),
  () => (origin.level = 2),
  () => delete origin.inner.px,
  (point) => Object.setPrototypeOf(point, { py: 5 }),
  () => Object.defineProperty(origin, "inner", { get: () => new Point(7) }),
];
for (const broken of breaks) {
  for (let i = 0; i < 150; i++) across(new Point(i), hooks[i & 1]);
  print(across(new Point(4), broken), across(new Point(5), hooks[0]));
}

class Shape {}
class Square extends Shape {}
class Tile extends Square {}
const trapped = new Proxy({}, { getPrototypeOf: () => Shape.prototype });
const things = [1, {}, new Shape(), new Square(), new Tile(), Object.create(null), trapped, Object.create(trapped)];
const isShape = (thing) => (thing instanceof Shape ? "y" : "n");
for (let i = 0; i < 3; i++) print(things.map(isShape).join(""));

function collect(length, item) { const list = length < 0 ? new Array() : Array(length); list.push(item); return list; }
for (let i = 0; i < 60; i++) print(collect([-1, 0, 2, -1, i > 40 ? "2" : 1][i % 5], [1, 0.5, "a"][i % 3]));
