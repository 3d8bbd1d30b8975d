#!/usr/bin/env node
// The share of the compilers' lines that one campaign runs. It needs `rustup component add llvm-tools`.
//
// usage: coverage.mjs [--time 10m] [--seed 1] [--jobs N]

import { execFileSync } from "node:child_process";
import { globSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { parseArgs } from "node:util";
import { printHead, printRow, scratch } from "./tierdiff.mjs";

const ROOT = join(import.meta.dirname, "..");
const PROGRAM = join(ROOT, "target/coverage/release/tierdiff");
const CRATES = ["graph-builder", "passes", "lowering", "sparkplug", "maglev", "turbofan"];
const PARTS = [...CRATES.map((name) => `engine/${name}/src`), "engine/tiering/src/deoptimiser.rs"];

const { values } = parseArgs({
  options: { time: { type: "string", default: "10m" }, seed: { type: "string", default: "1" }, jobs: { type: "string" } },
});

function run(program, words, env = {}) {
  const stdio = ["ignore", "pipe", "inherit"];
  return execFileSync(program, words, { cwd: ROOT, env: { ...process.env, ...env }, encoding: "utf8", stdio, maxBuffer: 1 << 28 });
}

// Only rustc's own LLVM reads its profiles.
const tools = join(dirname(run("rustc", ["--print", "target-libdir"]).trim()), "bin");
const folder = scratch();
const profile = join(folder, "all.profdata");

// A missing tool should fail now, not after the campaign.
run(join(tools, "llvm-cov"), ["--version"]);
run("cargo", ["build", "--release", "--bin", "tierdiff", "--target-dir", "target/coverage"], {
  RUSTC_WORKSPACE_WRAPPER: join(import.meta.dirname, "instrument-compilers"),
});
const jobs = values.jobs ? ["--jobs", values.jobs] : [];
const campaign = ["fuzz", "--time", values.time, "--seed", values.seed, "--out", join(folder, "out"), "--json", ...jobs];
const { programs } = JSON.parse(run(PROGRAM, campaign, { LLVM_PROFILE_FILE: join(folder, "%p%c.profraw") }));
run(join(tools, "llvm-profdata"), ["merge", "--output", profile, ...globSync(join(folder, "*.profraw"))]);
const [{ files }] = JSON.parse(run(join(tools, "llvm-cov"), ["export", "--summary-only", "--instr-profile", profile, PROGRAM])).data;

function printShare(name, parts) {
  const own = files.filter((file) => parts.some((part) => relative(ROOT, file.filename).startsWith(part)));
  const [lines, covered] = ["count", "covered"].map((key) => own.reduce((sum, file) => sum + file.summary.lines[key], 0));
  printRow(name, lines, `${((100 * covered) / lines).toFixed(1)} %`);
}

printHead("part", "lines", `run by ${programs} programs`);
PARTS.forEach((part) => printShare(part, [part]));
printShare("all", PARTS);
