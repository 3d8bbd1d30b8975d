var $log = (s) => (this.print || console.log)("" + s);
function f(a) {
  var b;
  return b = Math.ceil(a < 1 ? NaN : 0), isFinite(b);
}
for (var i = 0; i < 6; i++) f();
$log(f(0));
