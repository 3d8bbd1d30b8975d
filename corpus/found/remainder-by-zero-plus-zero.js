var $log = (s) => (this.print || console.log)("" + s);
function f(a) {
  var b;
  return b = 0xffffffff % (a & 1) + 0, Object.is(b, 0);
}
for (var i = 0; i < 50; i++) f(1);
$log(f(0));
