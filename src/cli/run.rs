//! `run`: one side of a comparison, as a finding's report gives it.

use super::console;
use super::options::{self, EngineOptions, FileOptions};
use super::outcome::Exit;
use anyhow::{Result, bail};
use clap::Args;
use std::path::PathBuf;
use tierdiff_oracle::Mode;
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::{Ending, Observation, Twist, Way};

#[derive(Args)]
#[command(after_help = "Example:\n  tierdiff run --mode maglev --off lowering/int32-modulus repro.js")]
pub struct RunFile {
    /// The JavaScript to run
    file: PathBuf,
    /// One of those that `tierdiff modes` lists
    #[arg(long, default_value = "interpreter")]
    mode: Mode,
    /// In t8, fail the Nth guard that is executed, in place of the seeded schedule
    #[arg(long, value_name = "N")]
    deopt_at: Vec<u64>,
    /// In t8: assert-types, check-frames, early-tiers, few-registers, frequent-gc, gc-stress or keep-code
    #[arg(long = "twist", value_name = "NAME")]
    twists: Vec<Twist>,
    /// In t8, switch a rule off; in another engine, add a flag
    #[arg(long, value_name = "RULE", allow_hyphen_values = true)]
    off: Vec<String>,
    /// In t8, also print a hash of what is reachable from the globals
    #[arg(long)]
    state: bool,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    options: FileOptions,
}

impl RunFile {
    pub fn run(mut self, json: bool) -> Result<Exit> {
        let engine = options::open(&self.engine.spec(), &[self.mode])?;
        if let Some((mode, reason)) = engine.info().missing.first() {
            bail!("{} has no mode `{mode}`: {reason}", engine.info().identity);
        }
        let mut setup = self.options.check(&[]).setup(self.mode);
        self.deopt_at.sort_unstable();
        (setup.twists, setup.off) = (self.twists, self.off);
        setup.deopt_at = Some(self.deopt_at).filter(|guards| !guards.is_empty());
        let seen = engine.run(&Program::read(&self.file)?, &setup, Way::Fresh)?.seen;
        let other = Observation { digest: seen.digest.filter(|_| !self.state), ..seen.clone() };
        if json { console::print_json(&seen) } else { console::print(&seen.describe(&other)) }?;
        Ok(if seen.ending == Ending::Completed { Exit::Done } else { Exit::Finding })
    }
}
