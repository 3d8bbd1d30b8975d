//! `report` and `merge`: the commands that take folders of findings.

use super::console;
use super::options::CiOptions;
use super::outcome::{self, Exit};
use anyhow::{Result, ensure};
use clap::Args;
use std::path::PathBuf;
use tierdiff_oracle::render;
use tierdiff_oracle::store::{Store, write_whole};
use tierdiff_oracle::summary::Summary;

#[derive(Args)]
#[command(after_help = "Example:\n  tierdiff report reports --junit junit.xml")]
pub struct Report {
    /// The --out folder of one or more runs
    folder: PathBuf,
    #[command(flatten)]
    ci: CiOptions,
}

impl Report {
    pub fn run(self, json: bool) -> Result<Exit> {
        let mut errors = Errors::default();
        write_reports(&Store::open(&self.folder)?, &self.ci, json, &mut errors)?;
        Ok(errors.exit())
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  tierdiff merge shard-1 shard-2 --out night --known known.txt")]
pub struct Merge {
    /// The --out folders of the runs
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where they are added
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    #[command(flatten)]
    ci: CiOptions,
}

impl Merge {
    pub fn run(self, json: bool) -> Result<Exit> {
        let sources = self.folders.iter().map(|folder| Store::open(folder)).collect::<Result<Vec<_>>>()?;
        let store = Store::create(&self.out)?;
        let mut errors = Errors::default();
        for source in &sources {
            store.absorb(source)?.iter().for_each(|error| errors.show(error));
        }
        let total = write_reports(&store, &self.ci, json, &mut errors)?;
        store.write_summary(&total)?;
        console::say(json, &outcome::describe(&total))?;
        Ok(errors.exit())
    }
}

/// A file that cannot be read is named and fails the command, but does not keep the rest from being reported.
#[derive(Default)]
struct Errors(usize);

impl Errors {
    fn show(&mut self, error: &anyhow::Error) {
        console::error(error);
        self.0 += 1;
    }

    fn readable<T>(&mut self, results: Vec<Result<T>>) -> Vec<T> {
        results.into_iter().filter_map(|result| result.inspect_err(|error| self.show(error)).ok()).collect()
    }

    fn exit(&self) -> Exit {
        if self.0 == 0 { Exit::Done } else { Exit::Unusable }
    }
}

/// Writes the page and the job summary of all that is in `store`, and returns its total.
fn write_reports(store: &Store, ci: &CiOptions, json: bool, errors: &mut Errors) -> Result<Summary> {
    let known = ci.known()?;
    let (runs, findings) = (errors.readable(store.runs()?), errors.readable(store.findings()?));
    ensure!(!runs.is_empty() || !findings.is_empty(), "{} has no runs and no findings", store.root().display());
    let engines = runs.iter().map(|run| &run.engine).chain(findings.iter().map(|finding| &finding.engine));
    let mut total = Summary::total(engines, &runs, findings.iter().map(|finding| store.entry(finding)));
    known.mark(&mut total.findings);
    let unseen: Vec<&str> = known.unseen(&total.findings).collect();
    unseen.iter().for_each(|id| console::note(&format!("known {id} no longer reproduces in these runs")));
    // Each campaign is judged alone, since they need not have the same modes. Only campaigns have a seed.
    let trouble = runs.iter().filter(|run| run.seed.is_some() && run.programs > 0).find_map(Summary::trouble);
    write_whole(&store.root().join("summary.md"), render::job_summary(&total, trouble.as_deref(), &unseen).as_bytes())?;
    let page = store.root().join("index.html");
    write_whole(&page, render::page(store, &findings, &runs, &total, trouble.as_deref())?.as_bytes())?;
    console::say(json, &page.display().to_string())?;
    outcome::publish(&total, trouble.as_deref(), ci, json)?;
    Ok(total)
}
