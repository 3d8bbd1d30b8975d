//! libFuzzer's inputs, which stand for a program and for how it is run.

use crate::Plan;
use anyhow::{Context, Result};
use std::path::Path;
use tierdiff_generator::{Dialect, generate, rng_for};
use tierdiff_oracle::Mode;
use tierdiff_oracle::engine::Info;
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::Setup;

/// How libFuzzer's files are named when they are not named by their hash alone.
const PREFIXES: [&str; 5] = ["crash-", "timeout-", "oom-", "slow-unit-", "minimized-from-"];
const MOST_BYTES: u64 = 1 << 20;

/// The bytes of `path`, unless it is to be read as JavaScript.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let has_other_type = path.extension().is_some_and(|extension| extension != "input");
    if has_other_type || path.metadata().is_ok_and(|file| !file.is_file() || file.len() > MOST_BYTES) {
        return Ok(None);
    }
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Ok((PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || str::from_utf8(&bytes).is_err()).then_some(bytes))
}

/// It is fixed, so that an input means the same program on every machine.
pub fn dialect() -> Dialect {
    Dialect { one_engine: true, ..Dialect::default() }
}

/// The JavaScript that `input` stands for.
pub fn source(input: &[u8]) -> String {
    generate(input, &dialect()).source()
}

/// The config comes from the first bytes, which a mutation or a minimiser seldom changes.
pub fn case(input: &[u8], info: &Info, modes: &[Mode]) -> (Program, Vec<Setup>) {
    let seed = input.iter().take(8).fold(0, |seed, &byte| seed << 8 | u64::from(byte));
    let program = generate(input, &dialect());
    let setups = Plan::new(info, modes).setups(u64::MAX, program.focus(), &mut rng_for(seed, 0));
    (Program::script(program.source()), setups)
}
