// What compiled code relies on changes during one of its own calls.
var scale = 2;
const base = { offset: 1 }, child = Object.create(base), holey = [1, , 3];
function Made() {}
const changes = [
  () => (scale = 3),
  () => (base.offset = 10),
  () => Object.setPrototypeOf(base, { extra: 5 }),
  () => (Made.prototype = { kind: "new" }),
  () => (Math.abs = () => "patched"),
  () => (Array.prototype[1] = "inherited"),
  () => (Object.getPrototypeOf([].values()).return = () => (print("closed"), {})),
];
function read(change) {
  const early = new Made();
  [change].forEach((action) => action?.());
  const [first] = holey;
  return [scale, child.offset, child.extra, new Made().kind, early instanceof Made, Math.abs(-1), holey[1], first].join();
}
for (const change of changes) {
  for (let i = 0; i < 12; i++) read();
  print(read(change), read());
}
