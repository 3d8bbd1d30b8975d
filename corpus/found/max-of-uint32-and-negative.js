var $log = (s) => (this.print || console.log)("" + s);
var f = (a) => -Math.max(1, a ? 4294967295 : -1);
for (var i = 0; i < 52; i++) f();
$log(f(1));
