var $log = (s) => (this.print || console.log)("" + s);
var f = (a) => Math.round(a ? .49999999999999994 : 1) <= 0;
for (var i = 0; i < 4; i++) $log(f(1));
