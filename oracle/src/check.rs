//! Compares the tiers on a program that someone wrote, as `tierdiff check` does.

use crate::compare::{Comparison, Verdict, compare};
use crate::engine::{Engine, Info, is_compiled};
use crate::program::Program;
use crate::render::output_diff;
use crate::run::{Budget, Setup, Twist, Way};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use t8_config::Mode;

/// Opens the line of a regression test that holds its [`Recipe`].
pub(crate) const RECIPE: &str = "// tierdiff: ";
/// A program that is as short-lived as a repro has its first and its last guards failed in turn.
const SWEPT_AT_EACH_END: u64 = 16;
const MOST_SWEPT_FUEL: u64 = 200;

/// How to check programs.
#[derive(Clone, Debug)]
pub struct Check {
    /// Exactly the modes to compare. If there are none, all that the engine has.
    pub modes: Vec<Mode>,
    /// For deopt schedules and `Math.random`.
    pub seed: u64,
    /// The budget for one run.
    pub timeout: Duration,
}

/// What a regression test needs of its setup.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recipe {
    mode: Mode,
    seed: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    deopt_at: Option<Vec<u64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    twists: Vec<Twist>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    off: Vec<String>,
}

impl Recipe {
    /// The part of `setup` that a file can carry.
    pub fn of(setup: &Setup) -> Recipe {
        let Setup { mode, seed, deopt_at, twists, off, .. } = setup.clone();
        Recipe { mode, seed, deopt_at, twists, off }
    }

    fn in_program(program: &Program) -> Result<Option<Recipe>> {
        let line = program.source.trim_end().lines().next_back().and_then(|line| line.strip_prefix(RECIPE));
        let recipe = line.filter(|line| line.starts_with('{')).map(serde_json::from_str).transpose();
        recipe.context("its last line is not a setup")
    }
}

impl Default for Check {
    fn default() -> Check {
        Check { modes: Vec::new(), seed: 0, timeout: Duration::from_secs(10) }
    }
}

impl Check {
    /// A plain run in `mode`.
    pub fn setup(&self, mode: Mode) -> Setup {
        Setup::new(mode, self.seed, Budget::of_time(self.timeout))
    }

    /// Each mode once and, unless modes were chosen, t8's optimisers again with the twists that `fuzz` gives them.
    pub fn setups(&self, info: &Info) -> Vec<Setup> {
        let twisted = [
            (Mode::Maglev, Twist::FewRegisters),
            (Mode::Turbofan, Twist::AssertTypes),
            (Mode::Turbofan, Twist::KeepCode),
            (Mode::TurbofanDeopt, Twist::CheckFrames),
        ];
        let twisted = twisted.into_iter().filter(|(mode, _)| info.exact && self.modes.is_empty() && info.has(*mode));
        let twisted = twisted.map(|(mode, twist)| self.setup(mode).with(|setup| setup.twists.push(twist)));
        info.compared(&self.modes).into_iter().map(|mode| self.setup(mode)).chain(twisted).collect()
    }

    /// Runs `program` in each mode and gives a verdict. [`never_compiled`] says whether a consistent one means much.
    pub fn run(&self, engine: &dyn Engine, program: &Program) -> Result<Comparison> {
        let mut setups = self.setups(engine.info());
        let recipe = Recipe::in_program(program)?;
        if let Some(Recipe { mode, seed, deopt_at, twists, off }) = recipe
            && engine.info().exact
            && setups.iter().any(|setup| setup.mode == mode)
        {
            setups.push(Setup { deopt_at, twists, off, ..self.setup(mode) });
            setups.iter_mut().for_each(|setup| setup.seed = seed);
        }
        let mut comparison = compare(engine, program, &setups)?;
        if matches!(comparison.verdict, Verdict::Consistent)
            && comparison.fuel.is_some_and(|fuel| fuel <= MOST_SWEPT_FUEL)
        {
            comparison.verdict = sweep(engine, program, &setups)?;
        }
        Ok(comparison)
    }

    /// For use in a `#[test]`.
    ///
    /// # Panics
    ///
    /// With the diff if the tiers disagree on `source`, and with the reason if they were not compared.
    #[track_caller]
    pub fn assert_consistent(&self, engine: &dyn Engine, source: &str) {
        let comparison = match self.run(engine, &Program::file(source)) {
            Ok(comparison) => comparison,
            Err(error) => panic!("{error:#}"),
        };
        match &comparison.verdict {
            Verdict::Different(found) => panic!("{} in {}\n{}", found.kind, found.failing.mode, output_diff(found)),
            Verdict::Inconclusive(_, message) => panic!("not compared: {message}"),
            Verdict::Consistent => assert!(!never_compiled(&comparison, engine.info()), "no compiled code ran"),
        }
    }
}

/// A seeded schedule fails few of a short program's guards, so each is also failed alone.
fn sweep(engine: &dyn Engine, program: &Program, setups: &[Setup]) -> Result<Verdict> {
    let mut swept = vec![setups[0].clone()];
    // Both optimisers share the deoptimiser, and the lower compiles far sooner.
    let stressed = setups.iter().find(|setup| setup.is_stressed());
    let early = stressed.map(|setup| setup.with(|setup| setup.twists.push(Twist::EarlyTiers)));
    for stressed in stressed.into_iter().chain(&early) {
        let at = |guards: Vec<u64>| stressed.with(|setup| setup.deopt_at = Some(guards));
        let guards = engine.run(program, &at(Vec::new()), Way::Quick)?.insight.guards;
        let is_at_an_end = |&guard: &u64| guard <= SWEPT_AT_EACH_END || guard + SWEPT_AT_EACH_END > guards;
        swept.extend((1..=guards).filter(is_at_an_end).map(|guard| at(vec![guard])));
        // Compiling early is only for a program that is too short to be compiled otherwise.
        if guards > 0 {
            break;
        }
    }
    Ok(compare(engine, program, &swept)?.verdict)
}

/// Whether no compiled code ran, although some should have. Two interpreters are a comparison only where the user
/// asked for no more, or they belong to two engines.
pub fn never_compiled(comparison: &Comparison, info: &Info) -> bool {
    let mut compiled = comparison.proofs.iter().filter(|proof| is_compiled(proof.0)).peekable();
    let has_none = compiled.peek().is_none();
    let is_intended = info.base() == Mode::Reference || has_none && info.missing.is_empty();
    !is_intended && compiled.all(|proof| proof.1.ran == Some(0))
}
