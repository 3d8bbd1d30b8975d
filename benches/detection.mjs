#!/usr/bin/env node
// The detection benchmark: how long a campaign from an empty corpus takes to find each of t8's planted faults.
// It prints a table, and with --out also writes it with a plot of faults found against time.
//
// usage: detection.mjs [--seeds 3] [--time 300] [--jobs N] [--corpus DIR] [--rival DIR] [--out DIR] [FAULT…]
// --corpus gives each campaign its own copy of that corpus, which may be an empty folder.
// --rival checks another generator's programs instead, for --time.
// It exits with 1 if any fault was missed.

import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { choose } from "./engines.mjs";
import { inScratch, median, tierdiff, tierdiffFor } from "./tierdiff.mjs";

const MODES = "interpreter,baseline,maglev,turbofan,maglev-deopt,turbofan-deopt";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seeds: { type: "string", default: "3" },
    time: { type: "string", default: "300" },
    jobs: { type: "string" },
    corpus: { type: "string" },
    rival: { type: "string" },
    out: { type: "string" },
  },
});

/** One campaign. A miss takes infinitely long. */
function hunt(fault, seed) {
  return inScratch((folder) => {
    const common = ["--plant", fault.name, "--seed", seed, ...(values.jobs ? ["--jobs", values.jobs] : [])];
    const corpus = values.corpus ? ["--corpus", join(folder, "corpus")] : [];
    if (values.corpus) cpSync(values.corpus, join(folder, "corpus"), { recursive: true });
    const { findings, programs } = values.rival
      ? tierdiffFor(values.time, "check", values.rival, "--modes", MODES, "--timeout", "100ms", ...common)
      : tierdiff("fuzz", "--time", values.time, "--fail-fast", "--out", join(folder, "out"), ...corpus, ...common);
    const [first] = findings;
    return { seconds: first?.first_seen_seconds ?? Infinity, programs, isBlamed: first?.pass === fault.pass };
  });
}

/** The share of runs that had found their fault, against time on a logarithmic axis. */
function plot(runs) {
  const [least, most] = [-2, Math.max(1, Math.ceil(Math.log10(values.time)))];
  const x = (seconds) => (60 + (560 * (Math.max(Math.log10(seconds), least) - least)) / (most - least)).toFixed(1);
  const y = (share) => (270 - 250 * share).toFixed(1);
  const times = runs.map((run) => run.seconds).filter(Number.isFinite).sort((a, b) => a - b);
  const steps = times.map((seconds, index) => `H${x(seconds)}V${y((index + 1) / runs.length)}`);
  const decades = Array.from({ length: most - least + 1 }, (_, index) => Number(`1e${least + index}`));
  const grid = (path, text) => `<path d="${path}" stroke="#ddd"/>${text}`;
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 650 320" font-family="sans-serif" font-size="13" role="img">',
    '<title>Planted faults found against time</title><rect width="650" height="320" fill="#fff"/>',
    ...decades.map((at) => grid(`M${x(at)} 20V270`, `<text x="${x(at)}" y="288" text-anchor="middle">${at} s</text>`)),
    ...[0, 0.25, 0.5, 0.75, 1].map((at) => grid(`M60 ${y(at)}H620`, `<text x="52" y="${y(at)}" dy="4" text-anchor="end">${at * 100} %</text>`)),
    `<path d="M60 270${steps.join("")}H${x(values.time)}" fill="none" stroke="#1f5fbf" stroke-width="2"/>`,
    '<text x="340" y="311" text-anchor="middle">campaigns that had found their fault, by time since their start</text></svg>\n',
  ].join("\n");
}

const lines = [];
function say(line) {
  console.log(line);
  lines.push(line);
}
const time = (seconds) => (Number.isFinite(seconds) ? seconds.toFixed(2) : "missed");

const { faults } = tierdiff("faults");
const names = choose(positionals, faults.map((fault) => fault.name));
const all = [];
say("| fault | pass | seconds, by seed | programs, by seed | blamed right |\n|---|---|--:|--:|--:|");
for (const fault of faults.filter(({ name }) => names.includes(name))) {
  const runs = Array.from({ length: values.seeds }, (_, index) => hunt(fault, index + 1));
  all.push(...runs);
  const cells = [runs.map((run) => time(run.seconds)).join(", "), runs.map((run) => run.programs).join(", ")];
  say(`| ${[fault.name, fault.pass, ...cells, `${runs.filter((run) => run.isBlamed).length} of ${runs.length}`].join(" | ")} |`);
}
const found = all.filter((run) => Number.isFinite(run.seconds));
const seconds = all.map((run) => run.seconds);
say(`\n${found.length} of ${all.length} campaigns found their fault within ${values.time} s.`);
say(`In seconds, the median is ${time(median(seconds))} and the slowest ${time(Math.max(...seconds))}.`);
say(`${found.filter((run) => run.isBlamed).length} of them blamed the right pass.`);
if (values.out) {
  mkdirSync(values.out, { recursive: true });
  writeFileSync(join(values.out, "detection.svg"), plot(all));
  writeFileSync(join(values.out, "detection-table.md"), `# Seconds to find each planted fault\n\n${lines.join("\n")}\n`);
}
process.exitCode = found.length === all.length ? 0 : 1;
