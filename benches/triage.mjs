#!/usr/bin/env node
// Fuzzes with each planted fault, and judges its findings: how many, their blame, their size, and their commands.
// usage: benches/triage.mjs [--time 60s] [--seed N] [--jobs N] [--out DIR] [FAULT…]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { median, printHead, printRow, scratch, TIERDIFF, tierdiff, timed } from "./tierdiff.mjs";

const TRIES = 20;
const option = (value) => ({ type: "string", default: value });
const options = { time: option("60s"), seed: option("1"), jobs: option(), out: option() };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const out = values.out ?? scratch();
const again = scratch();
const jobs = values.jobs ? ["--jobs", values.jobs] : [];

function timesShown(folder) {
  const report = readFileSync(join(folder, "report.md"), "utf8");
  const [right, wrong] = [...report.matchAll(/^```sh\n(.*)\n```$/gm)].map((match) => match[1]);
  const shows = () => timed("sh", ["-c", right]).stdout !== timed("sh", ["-c", wrong]).stdout;
  return Array.from({ length: TRIES }, shows).filter(Boolean).length;
}

function judge(fault) {
  const plant = ["--plant", fault.name, ...jobs];
  const { findings } = tierdiff("fuzz", "--time", values.time, "--seed", values.seed, "--out", join(out, fault.name), ...plant);
  if (findings.length === 0) return { isRight: false, cells: ["none"] };
  const [{ id, tier, pass, repro }] = findings;
  const folder = join(out, fault.name, id);
  const source = readFileSync(repro, "utf8");
  const [lines, bytes] = [source.trimEnd().split("\n").length, Buffer.byteLength(source)];
  // An original that needs its own deopt schedule or switches has no time here.
  const reduction = timed(TIERDIFF, ["reduce", join(folder, "original.js"), "--out", again, ...plant]);
  const seconds = reduction.status === 0 ? reduction.seconds : undefined;
  const shown = timesShown(folder);
  const isClean = timed(TIERDIFF, ["check", repro]).status === 0;
  const isRight = findings.length === 1 && tier === fault.tier && pass === fault.pass && shown === TRIES && isClean;
  const blame = findings.map((finding) => `${finding.tier} ${finding.pass}`).join("; ");
  return { isRight, lines, bytes, seconds, cells: [blame, lines, bytes, seconds?.toFixed(2) ?? "–", shown, isClean] };
}

const faults = tierdiff("faults").faults.filter(({ name }) => !positionals.length || positionals.includes(name));
printHead("fault", "right", "findings", "lines", "bytes", "seconds", `shown of ${TRIES}`, "consistent without");
const results = faults.map((fault) => {
  const result = judge(fault);
  printRow(fault.name, result.isRight ? "yes" : "NO", ...result.cells);
  return result;
});
const middle = (key) => median(results.map((result) => result[key]).filter((value) => value !== undefined));
const right = results.filter((result) => result.isRight).length;
printRow("median", `${right} of ${faults.length}`, "", middle("lines"), middle("bytes"), middle("seconds")?.toFixed(2));
process.exitCode = right === faults.length ? 0 : 1;
