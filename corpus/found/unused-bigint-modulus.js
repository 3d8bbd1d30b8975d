var $log = (s) => (this.print || console.log)("" + s);
function* f(a) {
  BigInt(1) % BigInt(a | 0);
}
function g(b) {
  Array.from(f(b));
}
for (var i = 0; i < 12; i++) $log(g([1]));
try {
  $log(g());
} catch (c) {}
