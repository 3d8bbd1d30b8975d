// What the fuzzer's benchmarks share: running `tierdiff` in a scratch folder.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const TIERDIFF = resolve(process.env.TIERDIFF ?? join(import.meta.dirname, "../target/release/tierdiff"));

/** Runs a program to its end, and adds the `seconds` that it took to the result. */
export function timed(program, words, options = {}) {
  const start = performance.now();
  const child = spawnSync(program, words, { encoding: "utf8", maxBuffer: 1 << 28, ...options });
  if (child.error) throw child.error;
  return { ...child, seconds: (performance.now() - start) / 1000 };
}

/** The JSON that a command prints. */
export function tierdiff(...words) {
  return tierdiffFor(0, ...words);
}

/** The same, for a command that is interrupted after so many seconds, unless that is 0. */
export function tierdiffFor(seconds, ...words) {
  // node's own timeout closes the pipes, and would lose the summary that follows the signal.
  const child = timed("timeout", ["--foreground", "--preserve-status", seconds, TIERDIFF, ...words, "--json"].map(String));
  if (![0, 1, 3].includes(child.status)) throw new Error(`tierdiff ${words.join(" ")} failed:\n${child.stderr}`);
  return JSON.parse(child.stdout);
}

/** Calls `work` with an empty folder, which is removed afterwards. */
export function inScratch(work) {
  const folder = mkdtempSync(join(tmpdir(), "tierdiff-bench-"));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function median(numbers) {
  return [...numbers].sort((a, b) => a - b)[numbers.length >> 1];
}

/** A folder that lasts until the benchmark ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "tierdiff-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** A row of a Markdown table, printed as soon as it is known. */
export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHead(...names) {
  printRow(...names);
  console.log("|---".repeat(names.length) + "|");
}
