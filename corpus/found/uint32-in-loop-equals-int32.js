var $log = (s) => (this.print || console.log)("" + s);
function f() {
  var a = -1;
  for (var i = 0; i < 1; i++) a >>>= 0;
  return a === (a | 0);
}
for (var i = 0; i < 4; i++) $log(f());
