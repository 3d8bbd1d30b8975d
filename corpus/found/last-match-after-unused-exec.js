var $log = (s) => (this.print || console.log)("" + s);
let late;
late = false;
var f = () => (/(a|b+)/.exec(late ? "abba" : ""), RegExp.lastMatch);
for (var i = 0; i < 2000; i++) f();
late = true;
$log(f());
