//! How a command ends: its summary and its exit status.

use super::console;
use super::options::CiOptions;
use anyhow::Result;
use tierdiff_oracle::engine::is_compiled;
use tierdiff_oracle::finding::Finding;
use tierdiff_oracle::render;
use tierdiff_oracle::store::write_whole;
use tierdiff_oracle::summary::{Entry, Summary};

/// Over several files, the least of these but `Done` is the command's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    Finding = 1,
    Unusable = 2,
    NotCompared = 3,
    /// What `git bisect run` takes for "cannot tell".
    Skip = 125,
}

/// Writes the JUnit report and the JSON, where they were asked for.
pub fn publish(summary: &Summary, trouble: Option<&str>, ci: &CiOptions, json: bool) -> Result<()> {
    if let Some(path) = &ci.junit {
        write_whole(path, render::junit(summary, trouble)?.as_bytes())?;
    }
    if json { console::print_json(&Summary { timeline: Vec::new(), ..summary.clone() }) } else { Ok(()) }
}

pub fn describe(summary: &Summary) -> String {
    let Summary { engine, programs, seconds, completed, .. } = summary;
    let percent = |part: u64, whole: u64| 100.0 * part as f64 / whole.max(1) as f64;
    let speed = *programs as f64 / seconds.max(0.001);
    let mut text = format!(
        "{engine}: {programs} programs in {seconds:.1} s, {speed:.0} a second; {:.1} % completed\n",
        percent(*completed, *programs)
    );
    for (mode, counts) in summary.modes.iter().filter(|(mode, _)| is_compiled(**mode)) {
        let ran = counts
            .proof
            .ran
            .map_or("unproven".to_owned(), |ran| format!("ran in {:5.1} %", percent(ran, counts.programs)));
        let count = |count: Option<u64>, what| count.map_or(String::new(), |count| format!("  {count:>8} {what}"));
        let counts = count(counts.proof.compilations, "compilations") + &count(counts.proof.deopts, "deopts");
        text += &format!("  {mode:<15} {ran}{counts}\n");
    }
    text += &summary.activity.describe();
    text.extend(summary.inconclusive.iter().map(|(reason, count)| format!("inconclusive ({reason}): {count}\n")));
    text.extend(summary.findings.iter().map(describe_entry));
    if summary.findings.is_empty() { text + "no findings" } else { text }
}

fn describe_entry(entry: &Entry) -> String {
    let known = entry.known.as_ref().map_or(String::new(), |reason| format!(" (known: {reason})"));
    let repro = entry.repro.as_ref().map_or(String::new(), |path| format!("\n  {}", path.display()));
    format!("{}: {} in {}, count {}{known}{repro}\n", entry.id, entry.kind, entry.tier, entry.count)
}

pub fn describe_finding(finding: &Finding) -> String {
    let modes: Vec<&str> = finding.modes().iter().map(|mode| mode.name()).collect();
    let notes = [Some(format!("modes: {}", modes.join(", "))), render::rewrite_place(finding), finding.opinion.clone()];
    let notes: String = notes.into_iter().flatten().map(|note| format!("  {note}\n")).collect();
    format!("{} [{}]\n{notes}{}", finding.title(), finding.id, render::output_diff(&finding.difference))
}

/// A name that no other run has.
pub fn run_name() -> String {
    format!("{:016x}", rand::random::<u64>())
}
