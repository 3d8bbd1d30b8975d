class Base {
  #count = 0;
  constructor(size) { this.size = size; }
  step() { return this.#count++; }
}
class Derived extends Base {
  label = "derived";
  step() { return super.step() + 1; }
}
const point = { x: 1, y: 2, z: 3, label: "point" };
const sum = (...terms) => terms.length;
function sloppy(a, b) { return arguments.length + arguments[1] + a + b; }
function* count(end) { for (let i = 0; i < end; i++) yield i; }
bench("classes", repeat(1000, (i) => new Derived(i).step()));
bench("spread and rest of arrays", repeat(1000, (i) => sum(...[i, 1, 2], ...[3])));
bench("spread and rest of objects", repeat(1000, (i) => (({ x, ...rest }) => x + rest.y)({ ...point, z: i })));
bench("destructuring", repeat(1000, (i) => (([a, b, c = 3]) => a + b + c)([i, 1])));
bench("arguments", repeat(1000, (i) => sloppy(i, 1)));
bench("literals with methods", repeat(1000, (i) => ({ i, get half() { return i / 2; }, [words[i & 3]]() {} })));
bench("generators", () => [...count(1000)]);
bench("for-in, delete", repeat(300, () => { const copy = { ...point }; for (const key in copy) delete copy[key]; }));
bench("objects as tables", () => { const table = {}; for (const word of words) table[word] = (table[word] ?? 0) + 1; });
bench("templates", repeat(1000, (i) => `${words[i]}: ${i} of ${i / 4}`));
bench("throw, catch", repeat(1000, (i) => { try { throw i; } catch (thrown) { return thrown; } }));
// eslint-disable-next-line no-with
bench("with, eval", repeat(100, (i) => { with (point) return eval("label") + i; }));
