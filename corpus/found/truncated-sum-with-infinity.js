var $log = (s) => (this.print || console.log)("" + s);
var f = (a) => 1 / (a << 16 >> 16) + 0x7fffffff >>> 0;
for (var i = 0; i < 50; i++) f([1]);
$log(f());
