//! `check` and `reduce`: the commands that take the user's own files.

use super::console;
use super::options::{CiOptions, CompareOptions, FileOptions};
use super::outcome::{self, Exit};
use anyhow::{Result, bail};
use clap::Args;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;
use tierdiff_campaign::artifact;
use tierdiff_oracle::compare::{Comparison, Kind, Verdict, compare};
use tierdiff_oracle::engine::{Engine, Info, is_compiled};
use tierdiff_oracle::finding::Finding;
use tierdiff_oracle::known::Known;
use tierdiff_oracle::program::{Program, javascript_files};
use tierdiff_oracle::run::{Ending, Setup};
use tierdiff_oracle::store::Store;
use tierdiff_oracle::summary::Summary;
use tierdiff_oracle::triage::Triage;
use tierdiff_oracle::{Mode, interrupt, render};

#[derive(Args)]
pub struct Check {
    /// Files, or folders of .js, .mjs and .cjs files
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    compare: CompareOptions,
    #[command(flatten)]
    file: FileOptions,
    #[command(flatten)]
    ci: CiOptions,
}

struct Checker<'a> {
    engine: &'a dyn Engine,
    setups: Vec<Setup>,
    triage: Triage<'a>,
    known: Known,
    summary: Mutex<Summary>,
}

impl Check {
    pub fn run(self, json: bool) -> Result<Exit> {
        let start = Instant::now();
        let known = self.ci.known()?;
        let bench = self.compare.open()?;
        let (engine, info) = (&*bench.engine, bench.engine.info());
        let mut triage = Triage::new(engine, &bench.spec);
        triage.referee = bench.referee.as_deref();
        let summary = Mutex::new(Summary::new(info.identity.clone(), None));
        let checker = Checker { engine, setups: self.file.setups(info, &self.compare.modes), triage, known, summary };
        let mut files = Vec::new();
        for path in &self.paths {
            let before = files.len();
            files.extend(javascript_files(path));
            files.extend(
                (files.len() == before).then(|| Err(anyhow::anyhow!("{} has no JavaScript files", path.display()))),
            );
        }
        let check_one = |file: Result<PathBuf>| match file.and_then(|path| Ok((checker.file(&path)?, path))) {
            Ok(((exit, text), path)) => console::say(json, &format!("{}: {text}", path.display())).map(|()| exit),
            Err(error) => {
                console::note(&format!("error: {error:#}"));
                Ok(Exit::Unusable)
            }
        };
        let exits = files.into_par_iter().map(check_one).collect::<Result<Vec<Exit>>>()?;
        let mut summary = checker.summary.into_inner()?;
        (summary.seconds, summary.findings) = (start.elapsed().as_secs_f64(), checker.triage.entries());
        checker.known.mark(&mut summary.findings);
        let count = |exit| exits.iter().filter(|&&earned| earned == exit).count();
        let skipped = count(Exit::Unusable) + count(Exit::NotCompared);
        if exits.len() > 1 {
            console::say(
                json,
                &format!("{} files: {} with a new finding, {skipped} not compared", exits.len(), count(Exit::Finding)),
            )?;
        }
        let trouble = (skipped > 0).then(|| format!("{skipped} of {} files were not compared", exits.len()));
        outcome::publish(&summary, trouble.as_deref(), &self.ci, json)?;
        Ok(exits.into_iter().filter(|&exit| exit != Exit::Done).min().unwrap_or(Exit::Done))
    }
}

impl Checker<'_> {
    fn file(&self, path: &Path) -> Result<(Exit, String)> {
        if interrupt::requested() {
            return Ok((Exit::NotCompared, "not compared: interrupted".to_owned()));
        }
        let comparison = compare(self.engine, &Program::read(path)?, &self.setups)?;
        self.summary.lock().expect("no thread panics here").count(&comparison);
        let info = self.engine.info();
        let (exit, text) = match &comparison.verdict {
            Verdict::Inconclusive(reason, message) => {
                return Ok((Exit::NotCompared, format!("not compared ({reason}): {message}")));
            }
            Verdict::Different(difference) => {
                let finding = self.triage.assess(difference)?;
                let is_settled = finding.kind() == Kind::Allowed || self.known.has(&finding.id);
                (if is_settled { Exit::Done } else { Exit::Finding }, describe(&finding))
            }
            Verdict::Consistent if nothing_ran(&comparison, info) => {
                (Exit::NotCompared, "not compared: no compiled code ran\n".to_owned())
            }
            Verdict::Consistent => (Exit::Done, format!("consistent in {} modes\n", comparison.proofs.len())),
        };
        Ok((exit, text + &caveats(&comparison, info)))
    }
}

/// Two interpreters are a comparison only where the user asked for no more, or they belong to two engines.
fn nothing_ran(comparison: &Comparison, info: &Info) -> bool {
    let mut compiled = comparison.proofs.iter().filter(|proof| is_compiled(proof.0)).peekable();
    let has_none = compiled.peek().is_none();
    let is_intended = info.base() == Mode::Reference || has_none && info.missing.is_empty();
    !is_intended && compiled.all(|proof| proof.1.ran == Some(0))
}

fn caveats(comparison: &Comparison, info: &Info) -> String {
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

fn describe(finding: &Finding) -> String {
    let modes: Vec<&str> = finding.modes().iter().map(|mode| mode.name()).collect();
    let opinion = finding.opinion.as_ref().map_or(String::new(), |opinion| format!("  {opinion}\n"));
    let diff = render::output_diff(&finding.difference);
    format!("{} [{}]\n  modes: {}\n{opinion}{diff}", finding.title(), finding.id, modes.join(", "))
}

#[derive(Args)]
pub struct Reduce {
    /// JavaScript, or an artifact of `cargo fuzz run tiers`. It is never written to
    file: PathBuf,
    /// Where the finding is added
    #[arg(long, value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    #[command(flatten)]
    compare: CompareOptions,
    #[command(flatten)]
    options: FileOptions,
    #[command(flatten)]
    ci: CiOptions,
}

impl Reduce {
    pub fn run(self, json: bool) -> Result<Exit> {
        let start = Instant::now();
        let known = self.ci.known()?;
        let bench = self.compare.open()?;
        let (engine, info) = (&*bench.engine, bench.engine.info());
        let (program, setups) = match artifact::read(&self.file)? {
            Some(input) => artifact::case(&input, info, &self.compare.modes),
            None => (Program::read(&self.file)?, self.options.setups(info, &self.compare.modes)),
        };
        let comparison = compare(engine, &program, &setups)?;
        let difference = match &comparison.verdict {
            Verdict::Different(difference) => difference,
            Verdict::Consistent => {
                bail!("nothing to reduce: {} is consistent\n{}", self.file.display(), caveats(&comparison, info))
            }
            Verdict::Inconclusive(_, message) => {
                bail!("nothing to reduce: {} was not compared: {message}", self.file.display())
            }
        };
        console::note(&format!(
            "{} in {}; reducing {} bytes",
            difference.kind,
            difference.failing.mode,
            program.source.len()
        ));
        let mut triage = Triage::new(engine, &bench.spec);
        triage.referee = bench.referee.as_deref();
        let finding = triage.reduce(difference, &Store::create(&self.out)?)?;
        let mut summary = Summary::new(info.identity.clone(), None);
        summary.count(&comparison);
        (summary.seconds, summary.findings) = (start.elapsed().as_secs_f64(), triage.entries());
        known.mark(&mut summary.findings);
        let path = summary.findings[0].repro.clone().unwrap_or_default();
        console::say(
            json,
            &format!("{}\n{}\n{}", describe(&finding), finding.difference.program.source, path.display()),
        )?;
        outcome::publish(&summary, None, &self.ci, json)?;
        Ok(Exit::Done)
    }
}
