var $log = (s) => (this.print || console.log)("" + s);
function $show(v, depth) {
  if (typeof v === "number") return v === 0 && 1 / v < 0 ? "-0" : "" + v;
  if (typeof v === "string") return '"' + escape(v) + '"';
  if (typeof v === "function") return "function";
  if (typeof v !== "object" || v === null) return String(v) + (typeof v === "bigint" ? "n" : "");
  if (depth > 3) return "...";
  var text = "", i = 0;
  if (Array.isArray(v) || ArrayBuffer.isView(v)) {
    for (; i < v.length; i++) text += (i ? "," : "") + (i in v ? $show(v[i], depth + 1) : "hole");
    return "[" + text + "]";
  }
  if (v instanceof Error) return v.name;
  if (v instanceof Promise) return v.then($see, $see) && "promise";
  if (v instanceof Map || v instanceof Set) return $show(Array.from(v), depth);
  for (var keys = Object.keys(v); i < keys.length; i++) {
    var field = Object.getOwnPropertyDescriptor(v, keys[i]);
    text += escape(keys[i]) + ":" + (field.get || field.set ? "accessor" : $show(field.value, depth + 1)) + ";";
  }
  return "{" + text + "}";
}
function $see(v) {
  try {
    $log($show(v, 0));
  } catch (e) {
    $log("throws " + $show(e, 0));
  }
}
function $run(f, calls, a, b, c) {
  for (var i = 0; i < calls; i++) {
    try {
      $log($show(f(a[i % a.length], b[i % b.length], c[i % c.length]), 0));
    } catch (e) {
      $log("throws " + $show(e, 0));
    }
  }
}
if (this.noDFG) [$log, $show, $see, $run].forEach((helper) => this.noDFG(helper));
// The program starts here.
