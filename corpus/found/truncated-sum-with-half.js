var $log = (s) => (this.print || console.log)("" + s);
function f() {
  let a;
  a = 1073741823;
  return a * 31 + .5 | 0;
}
for (var i = 0; i < 6; i++) $log(f());
