#!/usr/bin/env node
// Times each command on an input and on one ten times as large. It needs GNU time, for the peak memory.
// usage: benches/commands.mjs [WORD]    only the cases whose names contain it
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { printHead, printRow, scratch, TIERDIFF, tierdiff, timed } from "./tierdiff.mjs";

const WITNESS = "function negate(a) { return -a; }\nfor (var i = 30; i >= 0; i--) console.log(1 / negate(i));\n";
const cwd = scratch();
let paths = 0;
const fresh = () => join(cwd, String(paths++));
const repeat = (count, part, separator = "\n") => Array.from({ length: count }, (_, at) => part(at)).join(separator);
const hot = (body) => `function f(a) { ${body} }\nfor (var i = 0; i < 8; i++) console.log(f(i));`;

function file(text) {
  const path = `${fresh()}.js`;
  writeFileSync(path, text);
  return path;
}

function folder(count, fill) {
  const path = fresh();
  mkdirSync(path);
  for (let at = 0; at < count; at++) fill(join(path, `entry-${at}`), at);
  return path;
}

function findings(count) {
  const { repro } = tierdiff("reduce", file(WITNESS), "--plant=negate-zero", "--out", fresh()).findings[0];
  return folder(count, (path) => cpSync(dirname(repro), path, { recursive: true }));
}

const check = (text) => ["check", "--timeout=5m", file(text)];
const statements = (n) => check(hot(repeat(n, (at) => `if (a & ${at}) a = (a + ${at}) | 0;`) + "return a;"));
const variables = (n) => check(hot(repeat(n, (at) => `var v${at} = a + ${at};`) + `return ${repeat(n, (at) => `v${at}`, " ^ ")};`));
const buried = (n) => file(repeat(n, (at) => (at === n >> 1 ? WITNESS : `var v${at} = [${at}].map((x) => x + 1);`)));
// A name, the smaller size, the command for a size, and its exit status unless that is 0.
const cases = [
  ["gen, programs", 1000, (n) => ["gen", "--seed=1", `--programs=${n}`, "--out", fresh()]],
  ["fuzz, programs", 200, (n) => ["fuzz", "--seed=1", `--programs=${n}`, "--out", fresh()]],
  ["fuzz, corpus files", 10000, (n) => ["fuzz", "--seed=1", "--programs=20", "--out", fresh(), "--corpus", folder(n, (path, at) => writeFileSync(`${path}.input`, `${at}`.repeat(50)))]],
  ["check, lines", 10, (n) => check(hot(repeat(n - 1, (at) => `a = (a + ${at}) | 0;`) + "return a;"))],
  ["check, files", 100, (n) => ["check", folder(n, (path) => writeFileSync(`${path}.js`, WITNESS))]],
  // The optimisers refuse a very large function, so these two are measured on each side of that limit.
  ["check, statements in an optimised function", 200, statements],
  ["check, statements in a larger one", 5000, statements],
  ["check, variables in an optimised function", 50, variables],
  ["check, variables in a larger one", 2000, variables],
  ["check, functions", 500, (n) => check(repeat(n, (at) => `function g${at}(a) { return a + ${at}; } for (var i = 0; i < 8; i++) g${at}(i);`))],
  ["check, elements of a literal", 20000, (n) => check(hot(`return [${repeat(n, (at) => `${at}.5`, ",")}][a];`))],
  ["check, cases of a switch", 500, (n) => check(hot(`switch (a * 997 % ${n}) { ${repeat(n, (at) => `case ${at}: return a + ${at};`)} }`))],
  ["check, depth of calls", 50, (n) => check(repeat(n, (at) => `function g${at + 1}(a) { return g${at}(a) + 1; }`) + "function g0(a) { return a; }" + hot(`return g${n}(a);`))],
  ["run, lines (start-up)", 1, (n) => ["run", "--mode=interpreter", file(repeat(n, (at) => `var v${at};`))]],
  ["check and blame, lines", 2000, (n) => ["check", "--plant=negate-zero", buried(n)], 1],
  ["reduce, lines", 2000, (n) => ["reduce", "--plant=negate-zero", "--out", fresh(), buried(n)]],
  ["explain, functions", 100, (n) => ["explain", "--out", `${fresh()}.html`, file(repeat(n, (at) => `function g${at}(a) { return a + ${at}; } for (var i = 0; i < 8; i++) g${at}(i);`))]],
  ["report, findings", 1000, (n) => ["report", findings(n)]],
  ["merge, findings", 1000, (n) => ["merge", findings(n), "--out", fresh()]],
];

function measure(args, expected) {
  // Or the command would wait for the disk to take its newly written input.
  execFileSync("sync");
  const log = fresh();
  const { seconds, status, stderr } = timed("time", ["-q", "-f", "%M", "-o", log, TIERDIFF, ...args]);
  if (status !== expected) throw new Error(`tierdiff ${args.join(" ")} exits ${status}: ${stderr}`);
  return { seconds, megabytes: Number(readFileSync(log, "utf8")) / 1024 };
}

printHead("command, input", "size", "seconds", "MB", "at ten times: seconds", "MB", "time ratio", "memory ratio");
for (const [name, size, command, status = 0] of cases.filter(([name]) => name.includes(process.argv[2] ?? ""))) {
  const [small, large] = [size, size * 10].map((count) => measure(command(count), status));
  const cells = [small, large].flatMap(({ seconds, megabytes }) => [seconds.toFixed(3), megabytes.toFixed(0)]);
  printRow(name, size, ...cells, ...["seconds", "megabytes"].map((cost) => (large[cost] / small[cost]).toFixed(1)));
}
