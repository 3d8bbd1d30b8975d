var $log = (s) => (this.print || console.log)("" + s);
function f(a) {
  var b = a & 1, c;
  return [0, 0 / c | 0, 1 % c, Math.abs(-0 % b)];
}
for (var i = 0; i < 35; i++) $log(1 / f(1)[3]);
