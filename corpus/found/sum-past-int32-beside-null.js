var $log = (s) => (this.print || console.log)("" + s);
var f = (a, b) => (a ? 2147483647 : b ? null : 0) + 1 - 0;
for (var i = 0; i < 48; i++) f();
$log(f(1));
