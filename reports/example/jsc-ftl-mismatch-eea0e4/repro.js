var $log = (s) => (this.print || console.log)("" + s);
let a;
a = false;
var f = () => (/(a|b+)/.exec(a ? "abba" : ""), RegExp.lastMatch);
for (var i = 0; i < 8; i++) f(1);
a = true;
$log(f(1));
