//! Results go to stdout and everything else to stderr. A closed pipe is no error.

use anyhow::Result;
use std::io::{ErrorKind, IsTerminal, Write};
use tierdiff_oracle::render::printable;

const CLEAR_LINE: &str = "\r\x1b[2K";

pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

/// A result for people, which under `--json` is only a message.
pub fn say(json: bool, text: &str) -> Result<()> {
    if json {
        note(text);
        return Ok(());
    }
    to_stderr("");
    print(&(printable(text.trim_end()) + "\n"))
}

pub fn note(text: &str) {
    to_stderr(&(printable(text.trim_end()) + "\n"));
}

/// A line that the next one replaces. Outside a terminal it is printed only when `is_due`.
pub fn status(text: &str, is_due: bool) {
    if std::io::stderr().is_terminal() {
        to_stderr(text);
    } else if is_due {
        note(text);
    }
}

fn to_stderr(text: &str) {
    let clear = if std::io::stderr().is_terminal() { CLEAR_LINE } else { "" };
    // There is nowhere left to report that stderr is gone.
    let _ = std::io::stderr().write_all(format!("{clear}{text}").as_bytes());
}
