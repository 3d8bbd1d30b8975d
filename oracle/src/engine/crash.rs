//! Reads what a dying engine wrote, for a signature that is the same for each crash of one cause.

use crate::run::Ending;
use std::process::ExitStatus;

const OUT_OF_MEMORY: &[&str] = &["out of memory", "Out of memory", "memory allocation of", "Fatal JavaScript invalid"];
const ASSERTIONS: &[&str] = &[
    "heck failed:",
    "ASSERTION FAILED",
    "Assertion failure",
    "MOZ_CRASH",
    "SUMMARY: AddressSanitizer",
    "SUMMARY: UndefinedBehaviorSanitizer",
    "panicked at",
    "# unreachable code",
];
/// Frames of the machinery that reports a crash.
const REPORTING: &[&str] = &["abort", "Abort", "Fatal", "WTFCrash", "StackTrace", "__sanitizer", "__asan", "raise"];
const LOG_LINES: usize = 30;

pub fn ending(status: ExitStatus, stderr: &str) -> Ending {
    if OUT_OF_MEMORY.iter().any(|words| stderr.contains(words)) {
        return Ending::Exhausted;
    }
    let lines: Vec<&str> = stderr.lines().filter(|line| !line.starts_with("Optimized ") && !line.is_empty()).collect();
    let log = format!("{status}\n{}", lines[..lines.len().min(LOG_LINES)].join("\n"));
    Ending::Crashed { signature: signature(&lines), log: log.trim_end().to_owned() }
}

/// Whether a process that exited in the ordinary way did so because a sanitizer stopped it.
pub fn is_sanitizer_report(stderr: &str) -> bool {
    stderr.contains("Sanitizer") && stderr.contains("SUMMARY: ")
}

fn signature(lines: &[&str]) -> Option<String> {
    let assertion = lines.iter().find_map(|line| ASSERTIONS.iter().find_map(|words| Some(&line[line.find(words)?..])));
    if let Some(assertion) = assertion {
        // Addresses, and the values that a check compared, change from run to run.
        let steady = assertion.split(' ').filter(|word| !word.contains("0x")).collect::<Vec<_>>().join(" ");
        let values = steady.rfind(" (").filter(|&at| steady[at..].contains(" vs. "));
        return Some(steady[..values.unwrap_or(steady.len())].to_owned());
    }
    let functions = lines.iter().filter_map(|line| frame(line));
    let top: Vec<&str> = functions.filter(|name| !REPORTING.iter().any(|word| name.contains(word))).take(3).collect();
    (!top.is_empty()).then(|| top.join(" < "))
}

/// The function in `#3 0x1234 in name(args) file`, ` 3: 0x1234 name(args)` or `3   0x1234 name`.
fn frame(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    words.next()?.trim_matches(['#', ':']).parse::<u32>().ok()?;
    words.next()?.strip_prefix("0x")?;
    let name = words.find(|&word| word != "in")?.split('(').next()?;
    name.starts_with(|first: char| first.is_alphabetic() || first == '_').then_some(name)
}

#[cfg(test)]
mod tests {
    use super::signature;

    #[test]
    fn a_signature_leaves_out_what_changes_between_runs() {
        let check = signature(&["# Fatal error in , line 0", "# Debug check failed: index < length (7 vs. 3)."]);
        assert_eq!(check, signature(&["# Debug check failed: index < length (9 vs. 1)."]));
        assert_ne!(check, signature(&["# Debug check failed: map.is_stable()."]));
        let frames =
            [" 1: 0xb0 node::Abort() [node]", " 2: 0xc4 v8::Lower(int) [node]", "#3 0x55 in v8::Run(x) a.cc:1"];
        assert_eq!(signature(&frames).as_deref(), Some("v8::Lower < v8::Run"));
        assert_eq!(signature(&["Segmentation fault"]), None);
    }
}
