//! The `t8` program, as someone with d8 habits uses it.

mod shell;
mod stages;
mod tour;

use std::path::Path;
use std::process::{Command, Output};

fn t8_in(directory: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_t8")).current_dir(directory).args(arguments).output().unwrap()
}

/// What a run that has to succeed prints.
fn t8(arguments: &[&str]) -> String {
    let output = t8_in(Path::new("."), arguments);
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_has_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in\n{text}")).1);
}
