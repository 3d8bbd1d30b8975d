var $log = (s) => (this.print || console.log)("" + s);
var f = () => Math.imul(1, .1);
for (var i = 0; i < 46; i++) $log(f());
