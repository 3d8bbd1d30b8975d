// What the fuzzer's benchmarks share: running `tierdiff` in a scratch folder.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const TIERDIFF = process.env.TIERDIFF ?? fileURLToPath(new URL("../target/release/tierdiff", import.meta.url));

/** The JSON that a command prints. */
export function tierdiff(...words) {
  const child = spawnSync(TIERDIFF, [...words.map(String), "--json"], { encoding: "utf8", maxBuffer: 1 << 28 });
  if (child.error) throw child.error;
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
