// BigInts in 64 bits, up to the edges of that range and past them.
const bodies = ["a + b", "a - b", "a * b + a", "(a & b) ^ (a | 5n)", "a << 3n", "a >> 2n", "-a", "~a", "++a + b--", "a < b", "a === b",
  "BigInt.asIntN(64, a)", "BigInt.asIntN(7, a * b)", "BigInt.asUintN(63, a)", "BigInt.asUintN(64, a)", "a + 140000000000000n"];
const edges = [0n, -1n, 2n ** 32n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 63n, -(2n ** 70n) - 3n, 1.5];
for (const body of bodies) {
  for (const edge of edges) {
    const compute = Function("a", "b", `return ${body};`);
    const results = [];
    for (let round = 0n; round < 7n; round++) results.push(compute(round - 3n, 2n));
    try {
      results.push(compute(edge, edge));
    } catch (error) {
      results.push(error.name);
    }
    print(body, results.join());
  }
}
