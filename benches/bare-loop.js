// The least that any fuzzer could do: run each program of a folder in a fresh context, and compare nothing.
// usage: node [FLAGS] bare-loop.js FOLDER
"use strict";
const fs = require("fs");
const path = require("path");
const vm = require("vm");

const folder = process.argv[2];
const globals = vm.constants && vm.constants.DONT_CONTEXTIFY;
const names = fs.readdirSync(folder).sort();
let printed = 0;
let threw = 0;
process.on("unhandledRejection", () => {});

(function $next(index) {
  if (index === names.length) return console.log(`${names.length} programs printed ${printed} characters, and ${threw} threw`);
  const realm = vm.createContext(globals || {});
  realm.print = function $print(line) {
    printed += line.length;
  };
  const source = fs.readFileSync(path.join(folder, names[index]), "utf8");
  try {
    vm.runInContext(source, realm);
  } catch {
    threw++;
  }
  setImmediate($next, index + 1);
})(0);
