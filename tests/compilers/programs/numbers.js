// Every operator and known built-in, warmed on small integers or on doubles and then given the edges.
const edges = [0, -0, 1, -1, 7, -8, 0.5, -2.5, 255.5, 2 ** 31 - 1, -(2 ** 31), 2 ** 32, 2 ** 63, NaN, -Infinity, true, null, undefined];
const bodies = ["+", "-", "*", "/", "%", "**", "|", "&", "^", "<<", ">>", ">>>", "<", "<=", ">", ">=", "==", "==="]
  .map((operator) => `a ${operator} b`)
  .concat("(a / b) | 0", "(a % b) | 0", "Math.floor(a / b) | 0", "(t = a / b, t - t)", "(t = a + b, Math.imul(t, 1) === t)")
  .concat("(a + b + a) | 0", "(a * b) >>> 0", "a % 8", "a / 4", "-a", "~a", "!(a * b)")
  .concat("abs ceil floor round trunc sign fround sqrt clz32".split(" ").map((name) => `Math.${name}(a)`))
  .concat("Math.min(a, b)", "Math.max(a, b)", "Math.imul(a, b)")
  .concat(["Int8", "Uint8Clamped", "Uint16", "Uint32", "Float32"].map((kind) => `(t = new ${kind}Array(1), t[0] = a, t[0])`));
for (const body of bodies) {
  for (const warm of [4, 4.5]) {
    const compute = Function("a", "b", `let t; return ${body}`);
    for (let i = 0; i < 6; i++) compute(warm, 2);
    print(body, edges.flatMap((a) => edges.map((b) => compute(a, b))).map((result) => (Object.is(result, -0) ? "-0" : result)));
  }
}
