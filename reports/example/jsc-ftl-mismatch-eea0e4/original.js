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
if (this.noDFG) [$show, $see, $run].forEach((helper) => this.noDFG(helper));

let late = true;
late = false;
function* g1(p2) {
  try {
    for (let v3 = 0; v3 < 3; v3++) {
      
      yield (((p2 | 0) > 256) ? p2 * -2147483647 : p2);
    }
  } finally {
    if (late) { if (late) {  } }
  }
}
const g4 = { valueOf() { if (late) {  } return late ? NaN : 1; } };
const g5 = ({ x: 0.5, y: 3.75 });
const g6 = Object.create(g5);
const g7 = /b+/m;
function f8(p9, p10, p11) {
  g5[({ toString() { g6.z = ({ valueOf() { if (late) { if (late) { g7.lastIndex = 5; } } return 1; } }); return "x"; } })]++;
  try {
    if (late) {
      $see((async function* (a) { yield* [a]; })(((- 8) + Math.abs((- 8)))).throw(parseInt(p10)));
    }
  } catch (e) {
    g7.test("a string long enough to be sliced".substr(({ valueOf() { p9 = (p9 * 3 + 4) | 0; return p10; } }), -2.5).replace(g7, "-"));
  }
  return g7.lastIndex;
}
function f12(p13, p14, p15) {
  "use strict";
  let v16 = 0, v17 = (function () { return (() => this.x)(); }).call(p14 || 1);
  for (let i = 0; i < 1; i++) v17 = v16, v16 = f8(p15, (p13 & 3), "x");
  v17 += f8((late ? 1 : p13), (g4 & 3), "w");
  return Object.assign({}, g6);
}
function f18(p19, p20, p21) {
  const v22 = Math.max(10, -32769);
  const v23 = ({ x: g5["y"], y: p20 });
  return [(/(a|b+)/.exec((late ? "abba" : "hello".trim())), RegExp.lastMatch), "\xff", v23, [...(function* (a) { for (let i = 0; i < 2; i++) a = a * (yield a); })(1)], p19, v22];
}
$run(f18, 28, [8, 4, 4, 10], [16, 100, 10], [/a|c/m]);
late = true;
$run(f18, 3, [8, 4, 4, 10], [16, 100, 10], [/a|c/m]);
$run(f18, 34, [-4, -1, -2147483647, 11], [-46341, 33, -2147483647], [g7, g7]);
$run(f18, 3, [4294967295, NaN, 2147483646, 2147483647], [-32770, -2147483647, -32768], [/$/gu]);
$see([g4, g5, g6]);
late = false;
function f24(p25, p26, p27) {
  const [v28, v29] = g1(g6.y);
  return [(/(a|b+)/.test(((+p25) | 0).toString(2)), RegExp.$1), v29, g7.exec(JSON.stringify([(+v29), { x: (+v28) }])), p27];
}
$run(f24, 34, [-8, 7, -4, -1073741825], [((p30) => { if (late) { Object.freeze(g5); } return (p30 && "1"); }), ((p31) => { if (late) { g7.lastIndex = 1; } return p31; })], ["length", "-0", "\u0100", "", "\0"]);
late = true;
$run(f24, 3, [-8, 7, -4, -1073741825], [((p30) => { if (late) { Object.freeze(g5); } return (p30 && "1"); }), ((p31) => { if (late) { g7.lastIndex = 1; } return p31; })], ["length", "-0", "\u0100", "", "\0"]);
$run(f24, 4, [-8, 4294967297, "1", -4], [((p32) => { if (late) { g7.compile("a", "g"); } return (p32 || p32); })], ["0x1f", "a,b", "\u0100", "a\ude00", "length"]);
$run(f24, 3, [({}), "1e3", ({ valueOf() { if (late) { if (late) { Reflect.setPrototypeOf(g6, ({ w: -Infinity, x: 1, y: "", z: NaN })); } } return -0; } }), "a"], [((p33) => { if (late) { g7.lastIndex = 2; } return (+p33); }), ((p34) => { if (late) { delete g6.y; } return (p34 || p34); }), ((p35) => { if (late) { g5.x = 5; } return (g7.test("x") ? Math.abs(p35) : p35); })], ["\0", -0, "1.50", Object("ab"), undefined]);
$see([g4, g5, g6]);
late = false;
function f36(p37, p38) {
  const v39 = Object.assign({}, ({ ...g6, z: p38 }));
  return [g7.exec("-1".substr(p38).padEnd((2.25 >>> 31), (+ p38).toFixed(1))), p37, "abc".concat(p38), p38, v39];
}
$run(f36, 34, [2.5, 0.1, "1", ({ valueOf() { if (late) { if (late) { if (late) { if (late) { delete g6.x; } } } } throw 2147483647; } })], [false, 2147483648, -0], []);
late = true;
g7.lastIndex = 2;
g7.lastIndex = -1;
$run(f36, 3, [2.5, 0.1, "1", ({ valueOf() { if (late) { if (late) { if (late) { if (late) { delete g6.x; } } } } throw 2147483647; } })], [false, 2147483648, -0], []);
$run(f36, 4, [0.9999999999999999, 0, "1", 2147483646], [3, 42, 1], []);
g7.lastIndex = -1;
g7.lastIndex = 33;
delete g6.y;
$see([g4, g5, g6]);
