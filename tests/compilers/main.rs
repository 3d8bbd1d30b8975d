//! The compilers, through real machine code: every tier agrees with the interpreter, and each pass does its job.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod agreement;
mod faults;
mod snapshots;
mod tiering;
mod turbolizer;

use std::path::{Path, PathBuf};
use t8::{Config, Ending, Engine, Mode, Program, Report};

/// As under the oracle, with the verifier on.
fn config(mode: Mode) -> Config {
    let mut config = Config { deterministic: true, verify: true, natives: true, ..Config::new(mode) };
    config.limits.fuel = Some(10_000_000);
    config
}

fn run(engine: &mut Engine, text: &str, config: &Config) -> Report {
    engine.run(&Program::parse("test.js", text, config).unwrap(), config)
}

fn with_engine<T: Send>(test: impl FnOnce(&mut Engine) -> T + Send) -> T {
    t8::with_engine_stack(|| test(&mut Engine::new()))
}

/// All that must be the same in every tier.
fn observed(report: &Report) -> (&str, &Ending, u64, u64) {
    (&report.output, &report.ending, report.digest, report.fuel_used)
}

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The name and text of each script in a folder.
fn scripts(folder: &str) -> Vec<(String, String)> {
    let files = std::fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let read = |file: PathBuf| {
        (file.file_stem().unwrap().to_str().unwrap().to_owned(), std::fs::read_to_string(file).unwrap())
    };
    let scripts: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|extension| extension == "js")).map(read).collect();
    assert!(!scripts.is_empty(), "{folder} has no scripts");
    scripts
}
