//! Findings and summaries as text for people and for other tools. A program's text always stays text.

mod diff;
mod markdown;
mod page;
mod regression;

pub use diff::output_diff;
pub use markdown::{RELEASES, issue, job_summary, report, rewrite_place};
pub use page::{junit, page};
pub use regression::regression_test;

/// Replaces the control characters that a terminal would obey and that XML cannot hold.
pub fn printable(text: &str) -> String {
    let is_unfit = |letter: char| {
        letter.is_control() && !matches!(letter, '\n' | '\t') || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    text.replace("\r\n", "\n").replace(is_unfit, "\u{fffd}")
}
