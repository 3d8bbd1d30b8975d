//! A finding's `report.md`, which is also the body of its issue, and the summary of a CI job.

use super::diff::{excerpts, unified};
use super::printable;
use crate::compare::Kind;
use crate::engine::{CommandLine, PINS, Word};
use crate::finding::Finding;
use crate::run::Ending;
use crate::summary::Summary;
use std::path::Path;

/// The file in a finding's folder in which `bisect` says which releases are wrong.
pub const RELEASES: &str = "releases.txt";

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0)
}

/// A code block that nothing in `text` can close.
fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat((longest_run_of_backticks(text) + 1).max(3));
    format!("{fence}{language}\n{}\n{fence}\n", printable(text.trim_end_matches('\n')))
}

/// Code in a line or a table's cell.
fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_run_of_backticks(text) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", printable(text).replace('\n', " ").replace('|', "\\|"))
}

/// The function and the source line of the blamed rewrite.
pub fn rewrite_place(finding: &Finding) -> Option<String> {
    let rewrite = finding.blame.rewrite.as_ref()?;
    let line = finding.difference.program.source.lines().nth((rewrite.line as usize).saturating_sub(1));
    let line: String = line.unwrap_or_default().trim().chars().take(120).collect();
    let function = if rewrite.function.is_empty() { "anonymous code" } else { &rewrite.function };
    Some(format!("in {function}, line {}: {line}", rewrite.line))
}

/// What is known of a finding, as names and values.
pub(super) fn facts(finding: &Finding, folder: &Path) -> Vec<(&'static str, String)> {
    let Finding { blame, difference, reproduced, .. } = finding;
    let modes: Vec<&str> = finding.modes().iter().map(|mode| mode.name()).collect();
    let guards = difference
        .failing
        .deopt_at
        .as_ref()
        .map(|guards| guards.iter().map(u64::to_string).collect::<Vec<_>>().join(", "));
    let facts = [
        ("Engine", Some(finding.engine.to_string())),
        ("Tier", Some(finding.tier.clone())),
        ("Modes", Some(modes.join(", "))),
        ("Pass", blame.pass.clone()),
        ("Cured by switching off", (!blame.cure.is_empty()).then(|| blame.cure.join(" "))),
        ("Rewrite", rewrite_place(finding)),
        ("Guard that deoptimises", guards),
        ("Signature", blame.signature.clone()),
        ("Reproduced", Some(format!("{} times of {}", reproduced.0, reproduced.1))),
        (
            "Reduction",
            finding.stopped_early.then(|| "stopped early; `tierdiff reduce` on the repro goes on".to_owned()),
        ),
        ("Third opinion", finding.opinion.clone()),
        ("Releases", std::fs::read_to_string(folder.join(RELEASES)).ok().map(|text| text.trim().to_owned())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, printable(&value?)))).collect()
}

/// The commands that give the right result and the wrong one.
pub(super) fn commands(finding: &Finding, folder: &Path) -> [String; 2] {
    let shell = |command: &CommandLine| command.to_shell(&folder.join(finding.repro_name()), &folder.join("pins.js"));
    [shell(&finding.right_command), shell(&finding.wrong_command)]
}

/// The text of `report.md`, for a finding in `folder`.
pub fn report(finding: &Finding, folder: &Path) -> String {
    let origin = finding.difference.program.origin.as_ref().filter(|_| finding.difference.program.has_imports());
    let hint = origin
        .map(|path| format!("If it loads other files, copy it next to {} first.\n", code(&path.to_string_lossy())));
    document(finding, folder, commands(finding, folder), hint)
}

/// The report for someone on another machine: it names no path of this one.
pub fn issue(finding: &Finding, folder: &Path) -> String {
    let mut moved = finding.clone();
    for command in [&mut moved.right_command, &mut moved.wrong_command] {
        if let Some(Word::Text(program)) = command.0.first_mut() {
            *program = program.rsplit('/').next().unwrap_or_default().to_owned();
        }
    }
    let mut hint = format!("Save it as {}.\n", code(&finding.repro_name()));
    if finding.wrong_command.0.contains(&Word::Pins) {
        hint += &format!("\nSave this as `pins.js`. It fixes the clock and randomness.\n\n{}", fenced("js", PINS));
    }
    document(finding, folder, commands(&moved, Path::new("")), Some(hint))
}

fn document(finding: &Finding, folder: &Path, commands: [String; 2], hint: Option<String>) -> String {
    let program = &finding.difference.program;
    let mut parts = vec![format!("# {}\n", finding.title())];
    if matches!(finding.difference.actual.ending, Ending::Crashed { .. }) {
        parts.push(
            "**A crash in a JIT may be a security bug. Send this to the vendor privately, not to a public tracker.**\n"
                .into(),
        );
    }
    if finding.kind() == Kind::Allowed {
        parts.push("The standard lets an engine approximate this result, and only its last digits differ.\n".into());
    }
    let rows: String =
        facts(finding, folder).iter().map(|(name, value)| format!("| {name} | {} |\n", code(value))).collect();
    parts.push(format!("| Finding | {} |\n|---|---|\n{rows}", code(&finding.id)));
    parts.push(format!("## Repro\n\n{}", fenced("js", &program.source)));
    parts.extend(hint);
    let (expected, actual) = excerpts(&finding.difference);
    for ((heading, output), command) in [("Expected", expected), ("Actual", actual)].into_iter().zip(commands) {
        parts.push(format!("## {heading}\n\n{}\n{}", fenced("sh", &command), fenced("text", &output)));
    }
    parts.push(format!("## Difference\n\n{}", fenced("diff", &super::output_diff(&finding.difference))));
    if let Some(rewrite) = finding.blame.rewrite.as_ref().filter(|rewrite| rewrite.before != rewrite.after) {
        let diff = unified(&rewrite.before, &rewrite.after, ("without the rewrite", "with it"));
        parts.push(format!("## The rewrite\n\n{}", fenced("diff", &diff)));
    }
    parts.push(format!("## Regression test\n\n{}", fenced("js", &super::regression_test(finding))));
    parts.join("\n")
}

/// `trouble` is why the runs do not count as a comparison, and `unseen` the known ids that they did not meet.
pub fn job_summary(summary: &Summary, trouble: Option<&str>, unseen: &[&str]) -> String {
    let new = summary.findings.iter().filter(|entry| entry.is_new()).count();
    let mut text = format!(
        "# tierdiff on {}\n\n{} programs in {:.0} s. Findings: {}, of which new: {new}.\n\n| Mode | Programs | Its tier ran in |\n|---|--:|--:|\n",
        code(&summary.engine.to_string()),
        summary.programs,
        summary.seconds,
        summary.findings.len(),
    );
    for (mode, counts) in &summary.modes {
        let ran = counts.proof.ran.map_or("unknown".to_owned(), |ran| ran.to_string());
        text += &format!("| {mode} | {} | {ran} |\n", counts.programs);
    }
    if !summary.findings.is_empty() {
        text += "\n| Finding | Kind | Tier | Count | Known |\n|---|---|---|--:|---|\n";
    }
    for entry in &summary.findings {
        let known = entry.known.as_deref().map_or(String::new(), code);
        text +=
            &format!("| {} | {} | {} | {} | {known} |\n", code(&entry.id), entry.kind, code(&entry.tier), entry.count);
    }
    text.extend(trouble.map(|trouble| format!("\n**Not compared:** {trouble}.\n")));
    text.extend(
        unseen.iter().map(|id| format!("\n{} is on the known list, and no longer reproduces here.\n", code(id))),
    );
    text
}
