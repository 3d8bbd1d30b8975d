#!/bin/bash
# Builds each cargo-fuzz target into $OUT.
set -euo pipefail

RUSTC_WRAPPER=$PWD/fuzz/instrument-engine-only cargo fuzz build -O
for target in $(cargo fuzz list); do
    cp "target/x86_64-unknown-linux-gnu/release/$target" "$OUT/"
    # The collector scans the machine stack, so locals have to stay on it.
    printf '[asan]\ndetect_stack_use_after_return=0\n' >"$OUT/$target.options"
done
zip -qj "$OUT/parser_seed_corpus.zip" corpus/seeds/*.js
