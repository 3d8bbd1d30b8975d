var $log = (s) => (this.print || console.log)("" + s);
var f = (a) => 1 / ((a ? -0 : 0) - 0);
for (var i = 0; i < 48; i++) f();
$log(f(1));
