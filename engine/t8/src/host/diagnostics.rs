//! An uncaught exception as the shell shows it.

use crate::Source;
use std::fmt::Write;
use t8_runtime::{Value, Vm};

/// How much of a long line is shown on each side of the caret.
const MARGIN: usize = 80;

/// The line of `position` with a caret under it.
fn excerpt(source: &Source, position: u32) -> (String, String) {
    let line = source.locate(position).line_range;
    let at = (position as usize).clamp(line.start, line.end);
    let shown = |bytes| -> String {
        let printable =
            |character: char| if character.is_control() && character != '\t' { '\u{FFFD}' } else { character };
        String::from_utf8_lossy(bytes).chars().map(printable).collect()
    };
    let before = shown(&source.text[at.saturating_sub(MARGIN).max(line.start)..at]);
    let after = shown(&source.text[at..line.end.min(at + MARGIN)]);
    let indent: String = before.chars().map(|character| if character == '\t' { '\t' } else { ' ' }).collect();
    (before + &after, indent + "^")
}

/// The exception with its place and source line, then each function that it passed through with that call's line.
pub fn describe_uncaught(vm: &Vm, exception: Value) -> String {
    let trace = vm.trace.borrow();
    let description = vm.describe(exception);
    let Some((function, position)) = trace.first() else { return format!("Uncaught {description}\n") };
    let (line, column) = function.source.line_and_column(*position);
    let (text, caret) = excerpt(&function.source, *position);
    let mut report = format!("{}:{line}:{column}: {description}\n{text}\n{caret}\n", function.source.name);
    let language = match function.source.name.rsplit_once('.') {
        Some((_, "ts" | "mts" | "cts" | "tsx")) => Some("TypeScript"),
        Some((_, "jsx")) => Some("JSX"),
        _ => None,
    };
    if let Some(language) = language.filter(|_| description.starts_with("SyntaxError")) {
        _ = writeln!(report, "t8 does not read {language}: compile the file to JavaScript first.");
    }
    for (depth, (function, position)) in trace.iter().enumerate().filter(|_| trace.len() > 1) {
        let (line, column) = function.source.line_and_column(*position);
        let name =
            if function.name.is_empty() { "<anonymous>".to_owned() } else { String::from_utf16_lossy(&function.name) };
        _ = writeln!(report, "    at {name} ({}:{line}:{column})", function.source.name);
        if depth > 0 {
            _ = writeln!(report, "        {}", excerpt(&function.source, *position).0.trim());
        }
    }
    report
}
