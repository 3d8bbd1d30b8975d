// Calls every built-in function on seeded, awkward receivers and arguments, and prints all that can be seen of each call.
// The script before this one may define `SEED`, `ROUNDS`, and `ONLY`, a list of the paths to call.
(function () {
  const { SEED = 1, ROUNDS = 10, ONLY } = globalThis;
  const { apply, construct, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  const GLOBALS = `AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array Boolean DataView Date
    DisposableStack Error FinalizationRegistry Float16Array Float64Array Function Int16Array Iterator JSON Map Math Number
    Object Promise Proxy Reflect RegExp Set SharedArrayBuffer String SuppressedError Symbol Uint8Array WeakMap WeakRef
    WeakSet decodeURI decodeURIComponent encodeURI encodeURIComponent escape isFinite isNaN parseFloat parseInt unescape`;
  const UNSTEADY = /random|now|wait|^Date$/;

  let state = SEED;
  const below = (bound) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % bound;
  const pick = (choices) => choices[below(choices.length)];

  let events, receiver;
  const note = (event, result) => (events.length < 40 && events.push(event), result);
  // Changes the receiver in the middle of a call.
  function meddle() {
    if (Array.isArray(receiver)) receiver.length = below(8);
    else if (ArrayBuffer.isView(receiver) && receiver.buffer.resizable) receiver.buffer.resize(8 * below(4));
    else if (ArrayBuffer.isView(receiver) && receiver.buffer.detached === false) receiver.buffer.transfer();
    else if (receiver instanceof ArrayBuffer && receiver.resizable) receiver.resize(below(9));
    else if (receiver instanceof Map || receiver instanceof Set) receiver.delete(1);
    else if (receiver instanceof RegExp) receiver.lastIndex = below(4);
  }
  const spy = (target) => new Proxy(target, new Proxy({}, { get: (_, trap) => note(trap) }));
  const flexible = () => new ArrayBuffer(24, { maxByteLength: 32 });
  const makers = (text) => text.split("|").slice(1).map((source) => eval(`() => ${source}`));
  void [meddle, spy, flexible];

  const INDICES = makers(`| 0 | 1 | 2 | 3 | -1 | -2 | 7 | -0 | 1.5 | NaN | undefined | ({ valueOf: () => (meddle(), 1) })`);
  const KINDS = {
    Number: `| 0 | -0 | 1 | -1 | 0.5 | -2.5 | 255 | 1e21 | 1e-7 | 123.456 | 2 ** 31 | 2 ** 53 | 5e-324 | NaN | -Infinity | Object(3)`,
    BigInt: `| 0n | 1n | -1n | 2n ** 63n | -(2n ** 64n) | Object(7n)`,
    String: `| "" | "a" | "abcabc" | " 12.5e1x " | "0x1F" | "a,b,,c" | "$1$&$<n>$\`" | "é\\u0130ß" | "\\ud83d\\ude00\\ud800" | "length"
      | "%E4%b8%ad%u0041%2" | "gy" | "(a" | '{"a":[1,-0,"\\\\u00e9"]}' | "2020-02-30T01:02Z" | "abc".repeat(9) + "ā" | Object("ab")`,
    Symbol: `| Symbol.iterator | Symbol("own") | Symbol.for("shared")`,
    Boolean: `| true | false | null | undefined`,
    Array: `| [] | [3, 1, 2] | [1.5, NaN, -0] | [1, , "b", undefined, null] | [[1, 2], ["a", [3]]] | Object.freeze([1, 2]) | spy([2, 1])
      | Object.assign([], { 5: "x" }) | new (class extends Array {})(2, 1) | ({ 0: "a", 2: 1, length: 3 })
      | Array.from({ length: 40 }, (_, i) => 40 - i) | (function (a) { a = 9; return arguments; })(1, 2)
      | Object.defineProperty([1, 2, 3], 1, { get: () => note("get", 5), configurable: true })`,
    Object: `| ({}) | ({ b: 1, a: 2, 1: 0 }) | Object.create(null) | ({ value: 1, enumerable: true }) | ({ get() {} }) | spy({ a: 1 })
      | ({ toString: () => note("toString", "b"), valueOf: () => note("valueOf", 2) }) | ({ toString: null, valueOf: null })
      | ({ maxByteLength: 16, cause: 1, raw: ["x", "y"] })`,
    Function: `| (a, b) => note("call", b) | (a) => a | () => (meddle(), 0) | () => { throw new EvalError(); } | class { x = 1; } | spy(function () {})`,
    RegExp: `| /a/ | /(?<n>b)(x)?/gd | /(?:)/gu | /[a-c]+?/iy | /,\\b/g | Object.assign(/b/g, { lastIndex: 2 })`,
    Map: `| new Map() | new Map([[1, 2], [NaN, "a"]])`,
    Set: `| new Set() | new Set([1, "a", -0])`,
    WeakMap: `| new WeakMap()`,
    WeakSet: `| new WeakSet()`,
    WeakRef: `| new WeakRef(spy)`,
    FinalizationRegistry: `| new FinalizationRegistry(spy)`,
    Date: `| new Date(0) | new Date(NaN) | new Date(-62198755200001) | new Date(8.64e15)`,
    Error: `| new RangeError("message")`,
    Promise: `| Promise.resolve(1)`,
    Iterator: `| [1, 2, 3].values() | new Set("ab").entries() | (function* () { try { yield 1; yield [2]; } finally { note("closed"); } })()`,
    ArrayBuffer: `| new ArrayBuffer(8) | flexible()`,
    SharedArrayBuffer: `| new SharedArrayBuffer(8, { maxByteLength: 16 })`,
    DataView: `| new DataView(new Uint8Array([1, 2, 3, 4, 5, 6, 7, 8, 9]).buffer) | new DataView(flexible(), 8)`,
    Uint8Array: `| new Uint8Array([3, 255, 1]) | new Uint8Array(flexible(), 4).fill(1)`,
    TypedArray: `| new Int16Array([3, -1, 2]) | new Float64Array([1.5, -0, 0]) | new BigInt64Array([2n, -1n])
      | new Int32Array(flexible(), 8).fill(1) | new Float32Array(flexible(), 0, 4).fill(2)`,
    DisposableStack: `| new DisposableStack()`,
    AsyncDisposableStack: `| new AsyncDisposableStack()`,
  };
  for (const kind in KINDS) KINDS[kind] = makers(KINDS[kind]);
  const ANYTHING = Object.values(KINDS).flat();

  function show(value, depth) {
    if (typeof value === "function") return "function";
    if (typeof value === "string") return JSON.stringify(value);
    if (Object(value) !== value) return Object.is(value, -0) ? "-0" : String(value) + (typeof value === "bigint" ? "n" : "");
    if (value instanceof Error) return value.name;
    if (depth === 0) return "…";
    if (value instanceof Date) return `Date ${value.getTime()}`;
    if (value instanceof Iterator && value.next) return `Iterator ${show(value.take(5).toArray(), depth)}`;
    if (value instanceof Map || value instanceof Set) return show([...value], depth);
    const properties = ownKeys(value).slice(0, 50).map((key) => {
      const { value: item, writable, enumerable, configurable } = getOwnPropertyDescriptor(value, key);
      return `${String(key)}${writable && enumerable && configurable ? ":" : "="}${show(item, depth - 1)}`;
    });
    return `${Object.prototype.toString.call(value).slice(8, -1)}{${properties}}`;
  }

  function attempt(action) {
    try {
      return show(action(), 2);
    } catch (error) {
      return `threw ${error.name}`;
    }
  }

  function exercise(path, callee, kind) {
    for (let round = 0; round < ROUNDS && !UNSTEADY.test(path) && (!ONLY || ONLY.includes(path)); round++) {
      // Each call has a seed of its own, so that one difference does not shift all that follows.
      state = [...path].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), SEED * 7919 + round * 104729);
      const pool = () => pick([ANYTHING, ANYTHING, INDICES, KINDS.Function, KINDS.String, KINDS[kind] ?? KINDS.Number]);
      const chosen = [pick((below(8) > 0 && KINDS[kind]) || ANYTHING), ...Array.from({ length: below(4) }, () => pick(pool()))];
      events = [];
      const [self, ...rest] = chosen.map((make) => make());
      receiver = self;
      const isNew = !path.includes(".") && below(2) === 0;
      const result = attempt(() => (isNew ? construct(callee, rest) : apply(callee, path.includes("prototype") ? self : globalThis[kind], rest)));
      const sources = chosen.map((make) => String(make).slice(6).trim()).join(" ; ");
      print(`${isNew ? "new " : ""}${path} ; ${sources} => ${result} [${events}] ${attempt(() => self)}`);
    }
  }

  function exerciseMembers(path, holder, kind) {
    for (const key of ownKeys(holder).filter((key) => key !== "constructor")) {
      const { value, get, set } = getOwnPropertyDescriptor(holder, key);
      if (typeof (value ?? get) === "function") exercise(`${path}.${String(key)}`, value ?? get, kind);
      if (set) exercise(`${path}.set ${String(key)}`, set, kind);
    }
  }

  for (const name of GLOBALS.split(/\s+/)) {
    const global = globalThis[name];
    if (typeof global === "function") exercise(name, global, name);
    exerciseMembers(name, global, name);
    if (global.prototype) exerciseMembers(`${name}.prototype`, global.prototype, name);
  }
  exerciseMembers("TypedArray.prototype", getPrototypeOf(Int8Array).prototype, "TypedArray");
})();
