// Deopts inside inlined constructors, accessors and calls, with removed objects still in use.
class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y + 1;
    if (x === "replace") return { length: "replaced" };
  }
  get length() {
    return this.x * this.x + this.y;
  }
  set length(value) {
    this.y = value - 1;
  }
}
class Named extends Point {
  constructor(x, y) {
    super(x, y);
    this.tags = [x, { y }];
  }
}
function count() {
  return arguments.length + arguments[0];
}
function forward() {
  return count.apply(this, arguments);
}
function measure(x, y) {
  const point = new Named(x, y), alias = point;
  const assigned = (point.length = y);
  return [point.length, assigned, alias === point, point.tags[1].y, count.call(null, x), forward(y, x)].join();
}
for (let i = 0; i < 8; i++) print(measure(i, 2));
for (const [x, y] of [[2 ** 20, 1], [1, 0.5], ["replace", 1], [1, "s"], [undefined, null]]) print(measure(x, y));
