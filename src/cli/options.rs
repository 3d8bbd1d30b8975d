//! The options that several commands share.

use super::console;
use anyhow::{Result, bail, ensure};
use clap::Args;
use std::path::PathBuf;
use std::time::Duration;
use tierdiff_oracle::check::Check;
use tierdiff_oracle::engine::{Engine, MAIN_MODES, Spec};
use tierdiff_oracle::known::Known;
use tierdiff_oracle::triage::Triage;
use tierdiff_oracle::{Fault, Mode};

#[derive(Args)]
pub struct EngineOptions {
    /// t8, the name or path of a node, d8, jsc or SpiderMonkey shell, or a TOML file that describes an engine
    #[arg(long, value_name = "NAME|PATH", default_value = "t8")]
    engine: String,
    /// One more argument for the engine, in every mode
    #[arg(long = "engine-arg", value_name = "ARG", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Switch on one of t8's planted faults
    #[arg(long = "plant", value_name = "FAULT")]
    faults: Vec<Fault>,
}

impl EngineOptions {
    pub fn spec(&self) -> Spec {
        Spec { args: self.args.clone(), faults: self.faults.clone(), ..Spec::named(&self.engine) }
    }
}

pub fn open(spec: &Spec, wanted: &[Mode]) -> Result<Box<dyn Engine>> {
    spec.open(wanted, &std::env::current_exe()?)
}

#[derive(Args)]
pub struct CompareOptions {
    #[command(flatten)]
    engine: EngineOptions,
    /// Exactly the modes to compare
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    pub modes: Vec<Mode>,
    /// Compare with another engine's interpreter as well
    #[arg(long, value_name = "ENGINE")]
    against: Option<String>,
    /// The engine that says which tier is right [default: t8, for any other engine]
    #[arg(long, value_name = "ENGINE")]
    referee: Option<String>,
}

/// The engines that a comparison needs.
pub struct Bench {
    pub spec: Spec,
    pub engine: Box<dyn Engine>,
    pub referee: Option<Box<dyn Engine>>,
}

impl Bench {
    pub fn triage(&self) -> Triage<'_> {
        let mut triage = Triage::new(&*self.engine, &self.spec);
        triage.referee = self.referee.as_deref();
        triage
    }
}

impl CompareOptions {
    pub fn open(&self) -> Result<Bench> {
        let spec = Spec { against: self.against.clone(), ..self.engine.spec() };
        let engine = open(&spec, if self.modes.is_empty() { Mode::ALL } else { &self.modes })?;
        let info = engine.info();
        for (mode, reason) in &info.missing {
            if self.modes.contains(mode) {
                bail!("{} has no mode `{mode}`: {reason}", info.identity);
            }
        }
        ensure!(self.modes.is_empty() || info.compared(&self.modes).len() > 1, "--modes needs two modes to compare");
        let main = info.missing.iter().filter(|missing| MAIN_MODES.contains(&missing.0));
        let missing: Vec<&str> = main.map(|missing| missing.0.name()).collect();
        if !missing.is_empty() {
            console::note(&format!("{} lacks these modes: {}", info.identity, missing.join(", ")));
        }
        let referee = self.referee.as_deref().or((spec.engine != "t8").then_some("t8"));
        Ok(Bench { referee: referee.map(|name| open(&Spec::named(name), &[])).transpose()?, spec, engine })
    }
}

#[derive(Args)]
pub struct FileOptions {
    /// The budget for one run of a file
    #[arg(long, default_value = "10s", value_parser = duration)]
    timeout: Duration,
    /// For deopt schedules and Math.random
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
}

impl FileOptions {
    pub fn check(&self, modes: &[Mode]) -> Check {
        Check { modes: modes.to_vec(), seed: self.seed, timeout: self.timeout }
    }
}

#[derive(Args)]
pub struct CiOptions {
    /// The list of filed findings, which do not fail the run: an id and a reason on each line
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

impl CiOptions {
    pub fn known(&self) -> Result<Known> {
        Ok(self.known.as_deref().map(Known::read).transpose()?.unwrap_or_default())
    }
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text))
}
