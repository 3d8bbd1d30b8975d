//! `replay`: runs a finding again under its stored config.

use super::console;
use super::options::{self, duration};
use super::outcome::Exit;
use anyhow::Result;
use clap::Args;
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;
use tierdiff_oracle::compare::{Kind, Verdict, compare_in};
use tierdiff_oracle::engine::Engine;
use tierdiff_oracle::finding::Finding;
use tierdiff_oracle::known::Known;
use tierdiff_oracle::run::{Budget, Way};
use tierdiff_oracle::store::{FORMAT, Store};
use tierdiff_oracle::{Fault, render};

/// How often a finding that does not always show is tried.
const FLAKY_TRIES: usize = 20;

#[derive(Args)]
#[command(after_help = "\
Examples:
  tierdiff replay reports/ID
  git bisect run sh -c 'make || exit 125; tierdiff replay reports/ID --engine out/d8'")]
pub struct Replay {
    /// A finding's folder, or a file in it
    finding: PathBuf,
    /// Another build of the engine than the one that it was found in
    #[arg(long, value_name = "NAME|PATH")]
    engine: Option<String>,
    /// One more argument for the engine
    #[arg(long = "engine-arg", value_name = "ARG", allow_hyphen_values = true)]
    args: Vec<String>,
    /// Plant these faults, and not those that it was found with
    #[arg(long = "plant", value_name = "FAULT")]
    faults: Vec<Fault>,
    /// Plant no fault
    #[arg(long, conflicts_with = "faults")]
    no_plant: bool,
    /// The budget for one run [default: the one that it was found with]
    #[arg(long, value_parser = duration)]
    timeout: Option<Duration>,
    /// The list of filed findings, which do not fail the run
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
}

/// A finding has gone only if its tier is seen to run and to agree.
pub fn run_again(engine: &dyn Engine, finding: &Finding) -> Result<Verdict> {
    let difference = &finding.difference;
    if let Some((mode, reason)) = engine.info().missing.iter().find(|missing| missing.0 == difference.failing.mode) {
        return Ok(Verdict::Inconclusive("mode", format!("there is no mode `{mode}`: {reason}")));
    }
    let setups = [difference.base.clone(), difference.failing.clone()];
    for _ in 0..if finding.kind() == Kind::Flaky { FLAKY_TRIES } else { 1 } {
        match compare_in(engine, &difference.program, &setups, Way::Fresh)?.verdict {
            Verdict::Consistent => {}
            verdict => return Ok(verdict),
        }
    }
    Ok(match engine.run(&difference.program, &difference.failing, Way::Proven)?.proof.ran {
        Some(0) => Verdict::Inconclusive("tier", format!("no code of {} ran", finding.tier)),
        _ => Verdict::Consistent,
    })
}

impl Replay {
    pub fn run(self, json: bool) -> Result<Exit> {
        let known = self.known.as_deref().map(Known::read).transpose()?.unwrap_or_default();
        let (_, mut finding) = Store::locate(&self.finding)?;
        if let Some(budget) = self.timeout.map(Budget::of_time) {
            (finding.difference.base.budget, finding.difference.failing.budget) = (budget, budget);
        }
        let mut spec = finding.spec.clone();
        if self.no_plant || !self.faults.is_empty() || self.engine.as_ref().is_some_and(|engine| engine != "t8") {
            spec.faults = self.faults;
        }
        spec.engine = self.engine.unwrap_or(spec.engine);
        spec.args.extend(self.args);
        let engine = options::open(&spec, &[finding.difference.base.mode, finding.difference.failing.mode])?;
        let is_settled = finding.kind() == Kind::Allowed || known.has(&finding.id);
        let (exit, reproduces, text) = match run_again(&*engine, &finding)? {
            Verdict::Different(difference) => {
                let text = format!("reproduces\n{}", render::output_diff(&difference));
                (if is_settled { Exit::Done } else { Exit::Finding }, Some(true), text)
            }
            Verdict::Consistent => (Exit::Done, Some(false), "does not reproduce".to_owned()),
            Verdict::Inconclusive(_, message) => (Exit::Skip, None, format!("cannot be judged: {message}")),
        };
        let identity = &engine.info().identity;
        console::say(json, &format!("{} in {identity} {text}", finding.id))?;
        if json {
            console::print_json(
                &json!({ "format": FORMAT, "id": finding.id, "engine": identity, "reproduces": reproduces }),
            )?;
        }
        Ok(exit)
    }
}
