#!/usr/bin/env node
// Reduces the same ten failing programs with tierdiff, lithium and treereduce.
// It needs `pip install lithium-reducer` and `cargo install treereduce-javascript`.
// usage: benches/reducers.mjs [JOBS]
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { median, printHead, printRow, scratch, TIERDIFF, tierdiff, timed } from "./tierdiff.mjs";

const PROGRAMS = 10;
const jobs = process.argv[2] ?? String(availableParallelism());
const cwd = scratch();
const [original, work, test] = ["original.js", "work.js", "test.sh"].map((name) => join(cwd, name));
const env = { ...process.env, T8: join(dirname(TIERDIFF), "t8") };

// The cheapest fair test: the interpreter finishes, and the faulty tier prints something else.
const testFor = (fault, mode) => `#!/bin/sh
right=$(timeout 0.5 "$T8" --mode interpreter "$1" 2>/dev/null) || exit 1
wrong=$(timeout 0.5 "$T8" --mode ${mode} --plant ${fault} "$1" 2>/dev/null) || exit 1
[ "$right" != "$wrong" ] && echo INTERESTING
`;

// White space is not counted, since the others leave much of it behind.
const size = (path) => readFileSync(path, "utf8").replace(/\s/g, "").length;

function withPeer(program, ...args) {
  copyFileSync(original, work);
  const { seconds, status, stderr } = timed(program, args, { cwd, env });
  if (status !== 0) throw new Error(`${program}: ${stderr}`);
  return { size: size(work), seconds };
}

/** Writes the first program that the fault makes fail, and says whether the test sees it. */
function prepare(fault) {
  const search = ["--fail-fast", "--time", "60s", "--seed", "1", "--jobs", "1", "--out", join(cwd, fault)];
  const [finding] = tierdiff("fuzz", "--plant", fault, ...search).findings;
  if (!finding) return false;
  copyFileSync(join(dirname(finding.repro), "original.js"), original);
  writeFileSync(test, testFor(fault, finding.modes[0]), { mode: 0o755 });
  return timed(test, [original], { env }).status === 0;
}

printHead("fault", "original", "tierdiff", "lithium", "treereduce", "size ratio", "time ratio");
const ratios = [];
const { faults } = tierdiff("faults");
// Spread over the list, which is in the order of the pipeline.
const stride = Math.max(1, Math.floor(faults.length / PROGRAMS));
const spread = faults.map(({ name }, at) => ({ name, turn: at % stride })).sort((a, b) => a.turn - b.turn);
for (const { name } of spread) {
  if (ratios.length === PROGRAMS) break;
  if (!prepare(name)) continue;
  const out = join(cwd, `${name}-again`);
  const { stdout, seconds } = timed(TIERDIFF, ["reduce", original, "--plant", name, "--jobs", jobs, "--out", out, "--json"]);
  const ours = { size: size(JSON.parse(stdout).findings[0].repro), seconds };
  const peers = [
    withPeer("lithium", "outputs", "-s", "INTERESTING", test, work),
    withPeer("treereduce-javascript", "--stable", "--min-reduction=1", "-j", jobs, "-s", original, "-o", work, "--", test, "@@.js"),
  ];
  const smallest = peers.toSorted((a, b) => a.size - b.size)[0];
  ratios.push([ours.size / smallest.size, ours.seconds / smallest.seconds]);
  const cells = [ours, ...peers].map((result) => `${result.size} in ${result.seconds.toFixed(2)} s`);
  printRow(name, size(original), ...cells, ...ratios.at(-1).map((ratio) => ratio.toFixed(2)));
}
printRow("median", "", "", "", "", ...[0, 1].map((at) => median(ratios.map((pair) => pair[at])).toFixed(2)));
