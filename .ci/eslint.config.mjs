import js from "@eslint/js";
import globals from "globals";

export default [
  // Findings and regression programs are a fuzzer's output, and odd on purpose.
  { ignores: ["**/target/", "reports/", "corpus/regressions/", "corpus/found/"] },
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: { print: "readonly", console: "readonly", performance: "readonly", load: "readonly", read: "readonly" },
    },
    // Scripts share their top-level names with the files that are run after them.
    rules: {
      "no-unused-vars": ["error", { vars: "local", caughtErrors: "none" }],
      "no-redeclare": ["error", { builtinGlobals: false }],
    },
  },
  { files: ["fuzz/campaign/**/*.js"], languageOptions: { globals: { $see: "readonly", $run: "readonly" } } },
  { files: ["**/*.mjs", "benches/*.js"], languageOptions: { globals: globals.node } },
  // A compiler's tests are about holes and dead code.
  { files: ["tests/**/*.js"], rules: { "no-sparse-arrays": "off", "no-unused-vars": "off" } },
  { files: ["src/explain/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["benches/builtins/*.js"],
    ignores: ["benches/builtins/harness.js"],
    languageOptions: {
      globals: { bench: "readonly", benchAsync: "readonly", repeat: "readonly", numbers: "readonly", words: "readonly", prose: "readonly", sink: "writable" },
    },
    rules: { "no-prototype-builtins": "off" },
  },
];
