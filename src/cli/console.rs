//! Results go to stdout and everything else to stderr. A closed pipe is no error.

use anstream::AutoStream;
use anyhow::Result;
use clap::builder::styling::{AnsiColor, Style};
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use tierdiff_oracle::render::printable;

/// The width of the status line that is on the terminal.
static STATUS_WIDTH: Mutex<usize> = Mutex::new(0);

pub fn print(text: &str) -> Result<()> {
    write(std::io::stdout(), text)
}

fn write(mut stream: impl Write, text: &str) -> Result<()> {
    match stream.write_all(text.as_bytes()) {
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
    to_stderr("", "");
    // The stream drops the colours in a pipe and under NO_COLOR.
    write(AutoStream::auto(std::io::stdout()), &with_coloured_diffs(&printable(text.trim_end())))
}

fn with_coloured_diffs(text: &str) -> String {
    let mut is_in_hunk = false;
    let colour = |line: &str| {
        is_in_hunk = line.starts_with("@@ ") || is_in_hunk && line.starts_with([' ', '+', '-']);
        let style = match line.chars().next() {
            Some('-') if is_in_hunk => AnsiColor::Green.on_default(),
            Some('+') if is_in_hunk => AnsiColor::Red.on_default(),
            _ => Style::new(),
        };
        format!("{style}{line}{style:#}\n")
    };
    text.lines().map(colour).collect()
}

pub fn note(text: &str) {
    to_stderr(&(printable(text.trim_end()) + "\n"), "");
}

pub fn error(error: &anyhow::Error) {
    note(&format!("error: {error:#}"));
}

/// A line that the next one replaces. Outside a terminal it is printed only when `is_due`.
pub fn status(text: &str, is_due: bool) {
    if std::io::stderr().is_terminal() {
        to_stderr("", text);
    } else if is_due {
        note(text);
    }
}

/// Blanks the status line, and writes `lines` and a new `status` in its place.
fn to_stderr(lines: &str, status: &str) {
    let mut width = STATUS_WIDTH.lock().expect("no thread panics here");
    let blank = if *width == 0 { String::new() } else { format!("\r{}\r", " ".repeat(*width)) };
    *width = status.len();
    // There is nowhere left to report that stderr is gone.
    let _ = std::io::stderr().write_all(format!("{blank}{lines}{status}").as_bytes());
}
