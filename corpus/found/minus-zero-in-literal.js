var $log = (s) => (this.print || console.log)("" + s);
let late = true;
late = false;
function f() {
  let b = 0;
  if (late) b = -0;
  return { y: b };
}
for (var i = 0; i < 2000; i++) f();
late = true;
$log(1 / f().y);
