//! `check`: compares the tiers on the user's own files.

use super::console;
use super::options::{CiOptions, CompareOptions, FileOptions};
use super::outcome::{self, Exit};
use anyhow::{Result, anyhow};
use clap::Args;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;
use tierdiff_oracle::check::{self, never_compiled};
use tierdiff_oracle::compare::{Comparison, Kind, Verdict};
use tierdiff_oracle::engine::{Engine, Info};
use tierdiff_oracle::interrupt;
use tierdiff_oracle::known::Known;
use tierdiff_oracle::program::{Program, foreign_language, javascript_files};
use tierdiff_oracle::run::Ending;
use tierdiff_oracle::store::Store;
use tierdiff_oracle::summary::Summary;
use tierdiff_oracle::triage::Triage;

#[derive(Args)]
#[command(after_help = "\
Examples:
  tierdiff check --engine node app.js        does node's JIT change what app.js prints?
  tierdiff check --junit junit.xml corpus    every file under corpus/, in t8")]
pub struct Check {
    /// Files, or folders of .js, .mjs and .cjs files
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    /// Also reduce each difference, and add its finding here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    compare: CompareOptions,
    #[command(flatten)]
    file: FileOptions,
    #[command(flatten)]
    ci: CiOptions,
}

struct Checker<'a> {
    engine: &'a dyn Engine,
    check: check::Check,
    triage: Triage<'a>,
    store: Option<Store>,
    known: Known,
    summary: Mutex<Summary>,
}

impl Check {
    pub fn run(self, json: bool) -> Result<Exit> {
        let start = Instant::now();
        let known = self.ci.known()?;
        let bench = self.compare.open()?;
        let checker = Checker {
            engine: &*bench.engine,
            check: self.file.check(&self.compare.modes),
            triage: bench.triage(),
            store: self.out.as_deref().map(Store::create).transpose()?,
            known,
            summary: Mutex::new(Summary::new(bench.engine.info().identity.clone(), None)),
        };
        let check_one = |file: Result<PathBuf>| match file.and_then(|path| Ok((checker.file(&path)?, path))) {
            Ok(((exit, text), path)) => console::say(json, &format!("{}: {text}", path.display())).map(|()| exit),
            Err(error) => {
                console::error(&error);
                Ok(Exit::Unusable)
            }
        };
        let exits = files_under(&self.paths).into_par_iter().map(check_one).collect::<Result<Vec<Exit>>>()?;
        let mut summary = checker.summary.into_inner()?;
        (summary.seconds, summary.findings) = (start.elapsed().as_secs_f64(), checker.triage.entries());
        checker.known.mark(&mut summary.findings);
        let count = |exit| exits.iter().filter(|&&earned| earned == exit).count();
        let (files, found, skipped) =
            (exits.len(), count(Exit::Finding), count(Exit::Unusable) + count(Exit::NotCompared));
        if files > 1 {
            console::say(json, &format!("{files} files: {found} with a new finding, {skipped} not compared"))?;
        }
        checker.store.map(|store| store.write_run(&outcome::run_name(), &summary)).transpose()?;
        let trouble = (skipped > 0).then(|| format!("{skipped} of {files} files were not compared"));
        outcome::publish(&summary, trouble.as_deref(), &self.ci, json)?;
        Ok(exits.into_iter().filter(|&exit| exit != Exit::Done).min().unwrap_or(Exit::Done))
    }
}

fn files_under(paths: &[PathBuf]) -> Vec<Result<PathBuf>> {
    let files = |path: &PathBuf| match Vec::from_iter(javascript_files(path)) {
        none if none.is_empty() => vec![Err(anyhow!("{} has no JavaScript files", path.display()))],
        files => files,
    };
    paths.iter().flat_map(files).collect()
}

impl Checker<'_> {
    fn file(&self, path: &Path) -> Result<(Exit, String)> {
        if interrupt::requested() {
            return Ok((Exit::NotCompared, "not compared: interrupted".to_owned()));
        }
        let program = Program::read(path)?;
        let comparison =
            self.check.run(self.engine, &program).map_err(|error| error.context(path.display().to_string()))?;
        self.summary.lock().expect("no thread panics here").count(&comparison);
        let info = self.engine.info();
        let (exit, text) = match &comparison.verdict {
            Verdict::Inconclusive(reason, message) => {
                return Ok((Exit::NotCompared, format!("not compared ({reason}): {}", why(&program, reason, message))));
            }
            Verdict::Different(difference) => {
                let finding = match &self.store {
                    Some(store) => self.triage.reduce(difference, store, &|_| {})?,
                    None => self.triage.assess(difference)?,
                };
                let is_settled = finding.kind() == Kind::Allowed || self.known.has(&finding.id);
                (if is_settled { Exit::Done } else { Exit::Finding }, outcome::describe_finding(&finding))
            }
            Verdict::Consistent if never_compiled(&comparison, info) => {
                (Exit::NotCompared, "not compared: no compiled code ran\n".to_owned())
            }
            Verdict::Consistent => (Exit::Done, format!("consistent in {} modes\n", comparison.proofs.len())),
        };
        Ok((exit, text + &caveats(&comparison, info)))
    }
}

/// The message of an inconclusive verdict, and what lies behind a syntax error where that can be told.
pub fn why(program: &Program, reason: &str, message: &str) -> String {
    let cause = (reason == "syntax").then(|| foreign_language(&program.source)).flatten();
    cause.map_or_else(|| message.to_owned(), |cause| format!("{cause}\n{message}"))
}

/// What limits the worth of a verdict.
pub fn caveats(comparison: &Comparison, info: &Info) -> String {
    let list = |label: &str, ran: Option<u64>| {
        let modes = comparison.proofs.iter().filter(|proof| proof.1.ran == ran);
        let names: Vec<String> = modes.map(|proof| format!("{} ({})", proof.0, info.tier(proof.0))).collect();
        if names.is_empty() { String::new() } else { format!("  {label}: {}\n", names.join(", ")) }
    };
    let ending = match &comparison.ending {
        Ending::Threw(error) => format!("  it ends with an uncaught {error}\n"),
        Ending::Exited(status) => format!("  it exits with status {status}\n"),
        _ => String::new(),
    };
    ending + &list("never ran", Some(0)) + &list("not known to have run", None)
}
