#!/usr/bin/env node
// Faults that nobody chose: random mutants of the passes, the back ends and the deoptimiser, built in a copy of the
// checkout and given one campaign each. It needs cargo-mutants. docs/detection.md has the method and the figures.
//
// usage: mutants.mjs [--guards] [--draw 1] [--count 40] [--time 60] [--jobs N] [--list] [--folder DIR] [NUMBER…]
// --guards draws from other mutants, which each leave out one guard, dependency or write barrier.
// --list shows the draw with its changes and runs nothing. Numbers choose among it. --folder keeps the build.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { inScratch, printHead, printRow, scratch } from "./tierdiff.mjs";

const ROOT = join(import.meta.dirname, "..");
const FILES = ["engine/{passes,lowering,sparkplug,maglev,turbofan}/src/*.rs", "engine/tiering/src/deoptimiser.rs"];
const GUARDED_FILES = ["engine/{graph-builder,lowering,sparkplug,runtime}/src/*.rs"];
/** A statement that guards, depends or invalidates, or a conditional jump to Sparkplug's slow path. */
const GUARD = new RegExp(
  [
    String.raw`(?<=^ +)(self|this)\.(check(_is|_that|_value|_shapes|_array)?|deopt_if|within|write_barrier|unless_\w+)\(.*\);$`,
    String.raw`(?<=^ +)(?=\S)(?!let ).*self\.(depend|invalidate)\(.*\);$`,
    String.raw`; j(?!mp)\w+ =>slow`,
  ].join("|"),
  "gm",
);
const SWITCH = `
static MUTANT: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| std::env::var("MUTANT").unwrap().parse().unwrap());
`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    guards: { type: "boolean", default: false },
    draw: { type: "string", default: "1" },
    count: { type: "string", default: "40" },
    time: { type: "string", default: "60" },
    jobs: { type: "string" },
    list: { type: "boolean", default: false },
    folder: { type: "string" },
  },
});
const folder = values.folder ?? scratch();

function listed(files) {
  const words = ["mutants", "--list", "--json", "--workspace", ...files.flatMap((file) => ["--file", file])];
  return JSON.parse(execFileSync("cargo", words, { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 30 }));
}

/** In the form of cargo-mutants, whose own mutants say where each function is. */
function guardMutants() {
  return [...Map.groupBy(listed(GUARDED_FILES), (mutant) => mutant.file)].flatMap(([file, others]) => {
    const source = readFileSync(join(ROOT, file), "utf8");
    return [...source.matchAll(GUARD)].flatMap(({ 0: text, index }) => {
      const before = source.slice(0, index).split("\n");
      const [line, column] = [before.length, before.at(-1).length + 1];
      const beside = others.find((other) => other.function?.span.start.line < line && line < other.function.span.end.line);
      const span = { start: { line, column }, end: { line, column: column + text.length } };
      return beside ? [{ ...beside, span, replacement: "", name: `${file}:${line}:${column}: leave out ${text}`, diff: "" }] : [];
    });
  });
}

function draw() {
  const all = values.guards ? guardMutants() : listed(FILES);
  const ticket = (mutant) => createHash("sha256").update(`${values.draw} ${mutant.name}`).digest("hex");
  const shuffled = all.map((mutant) => [ticket(mutant), mutant]).sort(([a], [b]) => a.localeCompare(b));
  console.log(`Draw ${values.draw}: ${Math.min(values.count, all.length)} of ${all.length} mutants.\n`);
  const drawn = shuffled.slice(0, values.count).map(([, mutant], index) => ({ ...mutant, number: index + 1 }));
  return drawn.filter(({ number }) => positionals.length === 0 || positionals.includes(`${number}`));
}

function offset(source, { line, column }) {
  const lines = source.split("\n", line);
  return [...lines.slice(0, -1), [...lines.at(-1)].slice(0, column - 1).join("")].join("\n").length;
}

/** The source with a mutant's change. */
function changed(source, { span, replacement }) {
  return source.slice(0, offset(source, span.start)) + replacement + source.slice(offset(source, span.end));
}

/** Just after the brace that opens the body of the mutant's function. */
function bodyStart(source, mutant) {
  const start = offset(source, mutant.function.span.start);
  return start + /^[^]*?\bfn \w+[^]*? \{\n/.exec(source.slice(start))[0].length;
}

/** The source in which each mutant's function starts with a changed copy of itself, which `MUTANT` switches on. */
function switched(source, mutants) {
  const copies = mutants.map((mutant) => {
    const [start, whole] = [bodyStart(source, mutant), changed(source, mutant)];
    const body = whole.slice(start, offset(source, mutant.function.span.end) + whole.length - source.length);
    return { start, text: `if *MUTANT == ${mutant.number} { return {\n${body}; }\n` };
  });
  const insert = (text, copy) => text.slice(0, copy.start) + copy.text + text.slice(copy.start);
  return copies.sort((a, b) => b.start - a.start).reduce(insert, source) + SWITCH;
}

/** Whether cargo succeeds while the files of these mutants are as `edit` makes them. */
function cargo(words, mutants, edit) {
  const files = [...Map.groupBy(mutants, (mutant) => join(folder, mutant.file))];
  const originals = files.map(([path]) => readFileSync(path, "utf8"));
  files.forEach(([path, own], index) => writeFileSync(path, edit(originals[index], own)));
  const env = { ...process.env, CARGO_TARGET_DIR: join(folder, "target") };
  const { status } = spawnSync("cargo", words, { cwd: folder, env, stdio: "ignore" });
  files.forEach(([path], index) => writeFileSync(path, originals[index]));
  return status === 0;
}

const alone = (source, [mutant]) => changed(source, mutant);
const compiles = (mutants, edit) => cargo(["check", ...mutants.flatMap((mutant) => ["--package", mutant.package])], mutants, edit);

/** Those that compile with a switch, found by halving. */
function switchable(mutants) {
  if (mutants.length === 0 || compiles(mutants, switched)) return mutants;
  const half = mutants.length >> 1;
  return half === 0 ? [] : [mutants.slice(0, half), mutants.slice(half)].flatMap(switchable);
}

function build(mutants, edit) {
  if (!cargo(["build", "--release", "--bin", "tierdiff"], mutants, edit)) throw new Error(`cargo build failed in ${folder}`);
}

/** A campaign that is still working a difference up when it is interrupted has found it all the same. */
function campaign(mutant) {
  return inScratch((out) => {
    const jobs = values.jobs ? ["--jobs", values.jobs] : [];
    const words = ["fuzz", "--time", values.time, "--overtime", "0s", "--seed", "1", "--fail-fast", "--json", "--out", out, ...jobs];
    const env = { ...process.env, MUTANT: mutant.number };
    const child = spawnSync(join(folder, "target/release/tierdiff"), words, { encoding: "utf8", env });
    if (!child.stdout) return `exit status ${child.status}`;
    const { findings: [first], programs } = JSON.parse(child.stdout);
    if (first) return `${first.kind} after ${first.first_seen_seconds.toFixed(2)} s`;
    return child.status === 0 ? `no difference in ${programs} programs` : `exit status ${child.status}`;
  });
}

const mutants = draw();
if (values.list) {
  const changes = (mutant) => mutant.diff.split("\n").slice(2).filter((line) => /^[-+]/.test(line)).join("\n");
  mutants.forEach((mutant) => console.log(`${mutant.number}. ${mutant.name}\n${changes(mutant)}\n`));
} else {
  mkdirSync(folder, { recursive: true });
  execFileSync("git", ["checkout-index", "--all", "--force", `--prefix=${folder}/`], { cwd: ROOT });
  const report = (mutant, result) => printRow(mutant.number, `\`${mutant.name.replace("engine/", "").replaceAll("|", "\\|")}\``, result);
  printHead("", "mutant", "result");
  // One build serves nearly all. A constant, or a function that returns a closure, cannot hold a switch.
  const together = switchable(mutants.filter((mutant) => mutant.function));
  build(together, switched);
  together.forEach((mutant) => report(mutant, campaign(mutant)));
  for (const mutant of mutants.filter((mutant) => !together.includes(mutant))) {
    const isViable = compiles([mutant], alone);
    if (isViable) build([mutant], alone);
    report(mutant, isViable ? campaign(mutant) : "does not compile");
  }
}
