var $log = (s) => (this.print || console.log)("" + s);
function $run(a) {
  for (var i = 0; i < 58; i++) $log(f(a));
}
var f = (b) => 0 % (b ? -0 : 1);
$run();
$run(1);
