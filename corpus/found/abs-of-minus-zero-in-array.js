var $log = (s) => (this.print || console.log)("" + s);
var f = (a) => [0, Math.abs(a ? -0 : 1)];
for (var i = 0; i < 22; i++) $log(1 / f(1)[1]);
