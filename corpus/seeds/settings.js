// Prototypes, accessors and a global that change after the code that reads them is hot.
const defaults = { width: 80, depth: 2 };
var scale = 1;

function area(own, alias) {
  const first = Object.create(defaults);
  const second = alias ? first : Object.create(defaults);
  if (own > 5) first.width = own;
  const before = first.depth;
  second.depth = 3;
  return first.width * scale + before - first.depth;
}

for (let i = 0; i < 24; i++) {
  if (i === 10) defaults.width = 0.5;
  if (i === 15) scale = -1;
  if (i === 20) Object.defineProperty(defaults, "width", { get: () => scale++, set() {} });
  console.log(String(area(i % 8, i % 3)));
}
