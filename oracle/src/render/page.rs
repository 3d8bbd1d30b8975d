//! The HTML page and the JUnit report. Their templates escape every value.

use super::diff::{Row, excerpts, side_by_side};
use super::markdown::{commands, facts};
use super::printable;
use crate::finding::Finding;
use crate::store::Store;
use crate::summary::{Entry, Summary};
use anyhow::Result;
use askama::Template;
use std::cmp::Reverse;
use std::collections::HashMap;

/// The size of a plot's drawing area, as `page.html` has it.
const PLOT: (f64, f64) = (440.0, 120.0);

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    total: &'a Summary,
    trouble: Option<&'a str>,
    modes: Vec<ModeRow>,
    plots: Vec<Plot>,
    cards: Vec<Card<'a>>,
}

struct ModeRow {
    name: &'static str,
    programs: u64,
    percent: Option<u64>,
    counts: [String; 2],
}

struct Plot {
    title: &'static str,
    top: f64,
    seconds: f64,
    /// The points of each line.
    lines: Vec<String>,
}

struct Card<'a> {
    finding: &'a Finding,
    entry: &'a Entry,
    facts: Vec<(&'static str, String)>,
    source: String,
    commands: [String; 2],
    output: Vec<Row>,
    actual: String,
    graph: Vec<Row>,
}

impl Plot {
    fn new(title: &'static str, series: Vec<Vec<(f64, f64)>>) -> Plot {
        let most = |pick: fn(&(f64, f64)) -> f64| series.iter().flatten().map(pick).fold(1.0, f64::max).ceil();
        let (seconds, top) = (most(|point| point.0), most(|point| point.1));
        let place = |&(x, y): &(f64, f64)| format!("{:.1},{:.1} ", x / seconds * PLOT.0, (1.0 - y / top) * PLOT.1);
        Plot { title, top, seconds, lines: series.iter().map(|points| points.iter().map(place).collect()).collect() }
    }
}

fn plots(runs: &[Summary], total: &Summary) -> Vec<Plot> {
    let speed = |run: &Summary| {
        let timeline = [&[(0.0, 0)], &run.timeline[..]].concat();
        let steps = timeline.windows(2).filter(|pair| pair[1].0 > pair[0].0);
        steps.map(|pair| (pair[1].0, pair[1].1.saturating_sub(pair[0].1) as f64 / (pair[1].0 - pair[0].0))).collect()
    };
    let mut times: Vec<f64> = total.findings.iter().map(|entry| entry.first_seen_seconds).collect();
    times.sort_by(f64::total_cmp);
    let steps =
        times.iter().zip(0..).flat_map(|(&time, before)| [(time, f64::from(before)), (time, f64::from(before + 1))]);
    let end = (runs.iter().map(|run| run.seconds).fold(0.0, f64::max), times.len() as f64);
    let found = [(0.0, 0.0)].into_iter().chain(steps).chain([end]).collect();
    vec![
        Plot::new("Programs a second, in each run", runs.iter().map(speed).collect()),
        Plot::new("Causes found", vec![found]),
    ]
}

/// One self-contained page for all that is in `store`. `total` has an entry for each of `findings`.
pub fn page(
    store: &Store,
    findings: &[Finding],
    runs: &[Summary],
    total: &Summary,
    trouble: Option<&str>,
) -> Result<String> {
    let entries: HashMap<&str, &Entry> = total.findings.iter().map(|entry| (&*entry.id, entry)).collect();
    let card = |finding| {
        let Finding { id, difference, blame, .. }: &Finding = finding;
        let (expected, actual) = excerpts(difference);
        Some(Card {
            finding,
            entry: entries.get(id.as_str())?,
            facts: facts(finding, &store.folder(finding)),
            source: printable(&difference.program.source),
            commands: commands(finding, &store.folder(finding)),
            output: side_by_side(&expected, &actual),
            actual,
            graph: blame.rewrite.as_ref().map_or(Vec::new(), |rewrite| side_by_side(&rewrite.before, &rewrite.after)),
        })
    };
    let mut cards: Vec<Card> = findings.iter().filter_map(card).collect();
    cards.sort_by_key(|card| (!card.entry.is_new(), Reverse(card.entry.count)));
    let count = |count: Option<u64>| count.map_or("–".to_owned(), |count| count.to_string());
    let modes = total.modes.iter().map(|(mode, counts)| ModeRow {
        name: mode.name(),
        programs: counts.programs,
        percent: counts.proof.ran.map(|ran| ran * 100 / counts.programs.max(1)),
        counts: [count(counts.proof.compilations), count(counts.proof.deopts)],
    });
    Ok(Page { total, trouble, modes: modes.collect(), plots: plots(runs, total), cards }.render()?)
}

#[derive(Template)]
#[template(path = "junit.xml")]
struct Junit<'a> {
    summary: &'a Summary,
    cases: Vec<(&'a Entry, String)>,
    failures: usize,
    trouble: Option<&'a str>,
}

/// A test case for the run and one for each finding. `trouble` is why the run does not count as a comparison.
pub fn junit(summary: &Summary, trouble: Option<&str>) -> Result<String> {
    let report =
        |entry: &Entry| std::fs::read_to_string(entry.repro.as_ref()?.with_file_name(crate::store::REPORT)).ok();
    let cases = summary.findings.iter().map(|entry| (entry, report(entry).unwrap_or_default())).collect();
    let failures = summary.findings.iter().filter(|entry| entry.is_new()).count();
    Ok(printable(&Junit { summary, cases, failures, trouble }.render()?))
}
