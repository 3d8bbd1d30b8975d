//! `reduce`: makes a finding of one failing program.

use super::check::{caveats, why};
use super::console;
use super::options::{CiOptions, CompareOptions, FileOptions};
use super::outcome::{self, Exit};
use anyhow::{Result, bail};
use clap::Args;
use std::path::PathBuf;
use std::time::Instant;
use tierdiff_campaign::artifact;
use tierdiff_oracle::check::Check;
use tierdiff_oracle::compare::{Comparison, Verdict, compare};
use tierdiff_oracle::engine::Engine;
use tierdiff_oracle::program::Program;
use tierdiff_oracle::store::Store;
use tierdiff_oracle::summary::Summary;

/// How many more deopt schedules are tried on a short program that seems consistent.
const MORE_SCHEDULES: u64 = 32;
const SHORT_FUEL: u64 = 100_000;

#[derive(Args)]
#[command(after_help = "\
Examples:
  tierdiff reduce --engine node app.js
  tierdiff reduce fuzz/artifacts/tiers/crash-0a1b2c

Ctrl-C stops early and keeps the best repro so far.")]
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
        let (engine, info, name) = (&*bench.engine, bench.engine.info(), self.file.display());
        let (comparison, program) = match artifact::read(&self.file)? {
            Some(input) => {
                let (program, setups) = artifact::case(&input, info, &self.compare.modes);
                (compare(engine, &program, &setups)?, program)
            }
            None => {
                let program = Program::read(&self.file)?;
                (search(self.options.check(&self.compare.modes), engine, &program)?, program)
            }
        };
        let difference = match &comparison.verdict {
            Verdict::Different(difference) => difference,
            Verdict::Consistent => bail!("nothing to reduce: {name} is consistent\n{}", caveats(&comparison, info)),
            Verdict::Inconclusive(reason, message) => {
                bail!("nothing to reduce: {name} was not compared: {}", why(&program, reason, message))
            }
        };
        let bytes = program.source.len();
        console::note(&format!("{} in {}; reducing {bytes} bytes", difference.kind, difference.failing.mode));
        let (triage, store) = (bench.triage(), Store::create(&self.out)?);
        let finding =
            triage.reduce(difference, &store, &|best| console::status(&format!("{} bytes", best.len()), false))?;
        let mut summary = Summary::new(info.identity.clone(), None);
        summary.count(&comparison);
        (summary.seconds, summary.findings) = (start.elapsed().as_secs_f64(), triage.entries());
        known.mark(&mut summary.findings);
        let path = summary.findings[0].repro.clone().unwrap_or_default();
        let repro = finding.difference.program.source.trim_end();
        let early = if finding.stopped_early { " (stopped early; reduce this file to go on)" } else { "" };
        console::say(json, &format!("{}\n{repro}\n\n{}{early}", outcome::describe_finding(&finding), path.display()))?;
        outcome::publish(&summary, None, &self.ci, json)?;
        Ok(Exit::Done)
    }
}

/// The user says that the program fails, perhaps under a deopt schedule that a campaign drew.
fn search(check: Check, engine: &dyn Engine, program: &Program) -> Result<Comparison> {
    let first = check.run(engine, program)?;
    let is_short = first.fuel.is_some_and(|fuel| fuel <= SHORT_FUEL);
    if matches!(first.verdict, Verdict::Consistent) && is_short {
        for step in 1..=MORE_SCHEDULES {
            let mut setups = Check { seed: check.seed.wrapping_add(step), ..check.clone() }.setups(engine.info());
            let stressed = setups.split_off(1).into_iter().filter(|setup| setup.is_stressed());
            setups.extend(stressed);
            let other = compare(engine, program, &setups)?;
            if matches!(other.verdict, Verdict::Different(_)) {
                return Ok(other);
            }
        }
    }
    Ok(first)
}
