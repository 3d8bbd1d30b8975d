var $log = (s) => (this.print || console.log)("" + s);
var f = () => BigInt.asUintN(1, BigInt(-1) >> 9223372036854775808n);
for (var i = 0; i < 24; i++) $log(f());
