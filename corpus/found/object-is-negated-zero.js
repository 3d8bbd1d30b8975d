var $log = (s) => (this.print || console.log)("" + s);
function $run(a) {
  for (var i = 0; i < 58; i++) $log(Object.is(-a, 0));
}
$run(1);
$run(0);
