var $log = (s) => (this.print || console.log)("" + s);
function f() {
  "use strict";
  return { __proto__: String.prototype, m() { return super.length; } }.m.call("12");
}
$log(f());
