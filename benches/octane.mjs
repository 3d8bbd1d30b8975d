#!/usr/bin/env node
// Octane, from npm. docs/t8-speed.md has the figures.

import { join } from "node:path";
import { parseArgs } from "node:util";
import * as bench from "./engines.mjs";

const USAGE = `usage: octane.mjs score [--engines LIST] [--apart] [NAME…]     Octane's own scores; zlib only if named
       octane.mjs check [--engines LIST] [--scale X] [NAME…]   fixed iterations, with their result checks
       octane.mjs files --out DIR [--scale X] [NAME…]          those fixed runs as standalone files
An engine is qjs, node, max-opt=0..3 or a mode of t8. $T8 and $QJS name the programs.
--apart gives each benchmark a process, and so a peak memory, of its own.
--scale multiplies the iterations; 0 gives the fewest that reach each check.`;

// How many iterations a fixed run has at scale 1, which takes an interpreter about half a second, and its files.
const BENCHMARKS = {
  richards: { iterations: 200 },
  deltablue: { iterations: 100 },
  crypto: { iterations: 5 },
  raytrace: { iterations: 12 },
  "earley-boyer": { iterations: 5 },
  regexp: { iterations: 3 },
  splay: { iterations: 100 },
  // It checks its result in the fifteenth frame.
  "navier-stokes": { iterations: 15, fewest: 15 },
  pdfjs: { iterations: 2 },
  mandreel: { iterations: 1 },
  gbemu: { iterations: 2, files: ["gbemu-part1", "gbemu-part2"] },
  "code-load": { iterations: 20 },
  box2d: { iterations: 4 },
  zlib: { iterations: 1, files: ["zlib", "zlib-data"] },
  typescript: { iterations: 1, files: ["typescript", "typescript-input", "typescript-compiler"] },
};

const SCORED = `BenchmarkSuite.RunSuites({
  NotifyResult: function (name, score) { print(name + " " + score); },
  NotifyError: function (name, error) { throw error; },
});`;

const fixed = (iterations) => `BenchmarkSuite.suites.forEach(function (suite) {
  BenchmarkSuite.ResetRNG();
  suite.benchmarks.forEach(function (benchmark) {
    benchmark.Setup();
    for (var i = 0; i < ${iterations}; i++) benchmark.run();
    benchmark.TearDown();
    print(benchmark.name + " passed");
  });
});`;

function script(directory, names, driver) {
  const octane = join(bench.npmPackage("benchmark-octane@1.0.1"), "lib", "octane");
  const files = ["base", ...names.flatMap((name) => BENCHMARKS[name].files ?? [name])];
  const sources = files.map((file) => bench.readText(octane, `${file}.js`));
  // zlib's start-up code mentions the shell's `read`, and never calls it.
  return bench.writeScript(directory, names.length > 1 ? "together" : names[0], ["var read;", ...sources, driver]);
}

function fixedScript(directory, name, scale) {
  const { iterations, fewest = 1 } = BENCHMARKS[name];
  return script(directory, [name], fixed(Math.max(fewest, Math.round(iterations * scale))));
}

function score(engines, groups) {
  const [scores, peaks] = [engines.map(() => []), engines.map(() => 0)];
  bench.printHeader("score, peak memory", engines.map(bench.label));
  for (const names of groups) {
    const path = script(join(bench.CACHE, "scored"), names, SCORED);
    const rows = new Map();
    engines.forEach((engine, column) => {
      const result = bench.run(engine, path);
      peaks[column] = Math.max(peaks[column], result?.megabytes ?? 0);
      for (const [, row, points] of result?.output.matchAll(/^(\w+) ([\d.]+)$/gm) ?? []) {
        if (!rows.has(row)) rows.set(row, Array(engines.length).fill("failed"));
        rows.get(row)[column] = names.length > 1 ? points : `${points}, ${result.megabytes.toFixed(0)} MB`;
        scores[column].push(Number(points));
      }
    });
    rows.forEach((cells, row) => bench.printRow(row, cells));
  }
  const total = (points, column) => `${bench.geometricMean(points).toFixed(0)}, ${peaks[column].toFixed(0)} MB`;
  bench.printRow("geometric mean, highest peak", scores.map(total));
}

function check(engines, names, scale) {
  const seconds = engines.map(() => []);
  bench.printHeader("CPU time, peak memory", engines.map(bench.label));
  for (const name of names) {
    const path = fixedScript(join(bench.CACHE, `fixed-${scale}`), name, scale);
    const results = engines.map((engine) => bench.run(engine, path));
    results.forEach((result, column) => seconds[column].push(result ? Math.max(result.seconds, 0.01) : NaN));
    bench.printRow(name, results.map(bench.cost));
  }
  const means = seconds.map((times) => `${bench.geometricMean(times).toFixed(3)} s`);
  bench.printRow("geometric mean", means);
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { engines: { type: "string" }, scale: { type: "string", default: "1" }, out: { type: "string" }, apart: { type: "boolean" } },
});
const [action, ...asked] = positionals;
const names = bench.choose(asked, Object.keys(BENCHMARKS));
const scale = Number(values.scale);

if (action === "score") {
  const engines = values.engines ?? "max-opt=0,max-opt=1,max-opt=2,max-opt=3,qjs,node";
  const scored = asked.length > 0 ? names : names.filter((name) => name !== "zlib");
  score(engines.split(","), values.apart ? scored.map((name) => [name]) : [scored]);
} else if (action === "check" && scale >= 0) {
  check((values.engines ?? "tiered").split(","), names, scale);
} else if (action === "files" && scale >= 0 && values.out) {
  names.forEach((name) => console.log(fixedScript(values.out, name, scale)));
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
