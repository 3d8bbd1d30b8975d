var $log = (s) => (this.print || console.log)("" + s);
let a = new ArrayBuffer(16, { maxByteLength: 32 });
let b = new Uint32Array(a, 8);
function f() {
  return b.byteOffset;
}
for (var i = 0; i < 2000; i++) f();
a.resize(0);
$log(f());
