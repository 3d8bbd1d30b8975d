var $log = (s) => (this.print || console.log)("" + s);
function $run(a) {
  for (var i = 0; i < 4; i++) $log([0 in a, a.fill(0, { valueOf() { a.length = 0; } })]);
}
$run([0]);
