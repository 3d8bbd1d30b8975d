//! Finds the optimisation at fault by switching optimisations off.

use crate::compare::{Case, Difference, Kind, disagreement};
use crate::engine::Engine;
use crate::run::{Ending, Run, Setup, Twist, Way};
use crate::syntax;
use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use t8_config::{Mode, Pass, RewriteRecord, Rule, Tier};
use xxhash_rust::xxh3::xxh3_64;

const MOST_REWRITES: u64 = 1 << 16;
/// In how many ways a cross-examination varies when a function is compiled, and how many guards it fails in turn.
const OTHER_THRESHOLDS: u64 = 8;
const MOST_SWEPT: usize = 300;

/// What is at fault for a difference.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Blame {
    /// A named pass or stage of t8, or the optimisation that an outside engine's flag switches off.
    pub pass: Option<String>,
    /// The rule of t8 at fault.
    pub rule: Option<String>,
    /// The fewest switches that cure it.
    pub cure: Vec<String>,
    /// The single rewrite that brings it about.
    pub rewrite: Option<RewriteRecord>,
    /// The run in which that rewrite is its rule's last.
    pub rewrite_setup: Option<Setup>,
    /// What is left in the program, where no rule is blamed.
    pub operations: BTreeSet<String>,
    /// A crash's assertion or top frames.
    pub signature: Option<String>,
    #[serde(skip)]
    pub(crate) grounds: Grounds,
}

/// The runs that a blame rests on. Another program has the same blame if they come out the same for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grounds {
    /// With these off it still fails.
    innocent: Vec<String>,
    /// With these off it does not.
    sufficient: Vec<String>,
    /// The rule's own type assertion fails.
    asserted: bool,
}

/// Bisects the engine's switches for the one at fault.
pub fn blame(engine: &dyn Engine, difference: &Difference) -> Result<Blame> {
    let mut case = Case::of(engine, difference);
    let setup = &difference.failing;
    let mut blame = Blame::default();
    if let Ending::Crashed { signature, .. } = &difference.actual.ending {
        blame.signature.clone_from(signature);
    }
    let mut failure = case.failure(setup)?;
    if failure.is_none() {
        // Some bugs do not show in a worker.
        case.way = Way::Fresh;
        failure = case.failure(setup)?;
    }
    let Some((_, run)) = failure else {
        // It no longer fails, so nothing can be shown to be at fault.
        return Ok(Blame { operations: syntax::operations(&difference.program), ..blame });
    };
    if let Some(rule) = mistyping_rule(&case, setup)? {
        blame.grounds = Grounds { innocent: Vec::new(), sufficient: vec![rule], asserted: true };
    } else {
        let mut switches = engine.switches(setup.mode);
        blame.grounds = bisect(&case, setup, &switches)?;
        if blame.grounds.sufficient.first().is_some_and(|switch| has_alibi(switch, &run)) {
            switches.retain(|switch| !has_alibi(switch, &run));
            blame.grounds = bisect(&case, setup, &switches)?;
        }
    }
    match blame.grounds.sufficient.first().cloned() {
        Some(name) if name.parse::<Rule>().is_ok() => {
            return Ok(Blame { signature: blame.signature, grounds: blame.grounds, ..Blame::of_rule(&name) });
        }
        Some(flag) => {
            let cures = |flags: &[String]| Ok(!case.fails(&without(setup, flags))?);
            let alone = [flag.clone()];
            blame.cure = if cures(&alone)? { alone.to_vec() } else { fewest(&blame.grounds.sufficient, cures)? };
            blame.grounds = Grounds { sufficient: blame.cure.clone(), ..Grounds::default() };
            blame.pass = flag.trim_start_matches("--").trim_start_matches("no-").split('=').next().map(str::to_owned);
        }
        None if engine.info().exact => blame.pass = stage(&case, setup)?.map(str::to_owned),
        None => {}
    }
    blame.operations = syntax::operations(&difference.program);
    Ok(blame)
}

/// Switches return in pipeline order, until one brings the failure back. None after that one can be at fault.
fn bisect(case: &Case, setup: &Setup, switches: &[String]) -> Result<Grounds> {
    if switches.is_empty() || case.fails(&without(setup, switches))? {
        return Ok(Grounds::default());
    }
    let back =
        first_true(0, switches.len() as u64, |on| case.fails(&without(setup, &switches[on as usize..])))? as usize;
    Ok(Grounds { innocent: switches[back..].to_vec(), sufficient: switches[back - 1..].to_vec(), asserted: false })
}

/// The deoptimiser's rules also let other rules fire, but can only be at fault in a run that deoptimises.
fn has_alibi(rule: &str, run: &Run) -> bool {
    run.proof.deopts == Some(0) && is_deoptimisers(rule)
}

fn is_deoptimisers(rule: &str) -> bool {
    rule.parse::<Rule>().is_ok_and(|rule| rule.pass() == Pass::Deoptimiser)
}

/// The stage of t8 at fault when no rule is.
fn stage(case: &Case, setup: &Setup) -> Result<Option<&'static str>> {
    let unstressed = setup.with(|setup| setup.deopt_at = Some(Vec::new()));
    let roomy = setup.with(|setup| setup.twists.retain(|&twist| twist != Twist::FewRegisters));
    Ok(match setup.mode {
        Mode::Baseline => Some("sparkplug"),
        _ if setup.is_stressed() && !case.fails(&unstressed)? => Some("deoptimiser"),
        _ if roomy != *setup && !case.fails(&roomy)? => Some("regalloc"),
        _ => None,
    })
}

fn without(setup: &Setup, switches: &[String]) -> Setup {
    setup.with(|setup| setup.off.extend_from_slice(switches))
}

/// A wrong type only shows once a later rule trusts it, so the engine is asked to check each type where it is given.
/// Gives the first rule whose assertion fails and without which the program is right.
fn mistyping_rule(case: &Case, setup: &Setup) -> Result<Option<String>> {
    if !case.engine.info().exact || setup.mode.tier() < Tier::Maglev {
        return Ok(None);
    }
    let mut checking = setup.with(|setup| setup.twists.push(Twist::AssertTypes));
    while let Ending::Assertion { rule: Some(rule), .. } =
        case.engine.run(case.program, &checking, case.way)?.seen.ending
    {
        if !case.fails(&without(setup, std::slice::from_ref(&rule)))? {
            return Ok(Some(rule));
        }
        if checking.off.contains(&rule) {
            break;
        }
        checking.off.push(rule);
    }
    Ok(None)
}

impl Blame {
    /// Whether the failure of `case` under `setup` has this blame too.
    pub(crate) fn fits(&self, case: &Case, setup: &Setup) -> Result<bool> {
        let Grounds { innocent, sufficient, asserted } = &self.grounds;
        if let Some(rule) = self.rule.as_ref().filter(|rule| is_deoptimisers(rule))
            && case.failure(setup)?.is_none_or(|(_, run)| has_alibi(rule, &run))
        {
            return Ok(false);
        }
        Ok((sufficient.is_empty() || !case.fails(&without(setup, sufficient))?)
            && (innocent.is_empty() || case.fails(&without(setup, innocent))?)
            && (self.rule.is_none() || mistyping_rule(case, setup)? == self.rule.clone().filter(|_| *asserted)))
    }

    /// Whether its cure alone makes `case` right.
    pub(crate) fn cures(&self, case: &Case, setup: &Setup) -> Result<bool> {
        Ok(!case.fails(&without(setup, &self.cure))?)
    }

    /// Whether its rule is earlier than that of `other`, and `difference`, which has that blame, needs it too.
    /// The later rules are off meanwhile, as one of them may have a fault of its own.
    pub(crate) fn underlies(&self, other: &Blame, engine: &dyn Engine, difference: &Difference) -> Result<bool> {
        let setup = without(&difference.failing, &other.grounds.innocent);
        Ok(self.is_before(other) && self.cures(&Case::of(engine, difference), &setup)?)
    }

    /// A rule may only decide where a deopt falls or what a compilation knows, and so uncover an earlier rule's mistake.
    /// This varies both without the blamed rule. If the program still fails, it gives that failure and its blame.
    pub(crate) fn cross_examine(
        &self,
        engine: &dyn Engine,
        difference: &Difference,
    ) -> Result<Option<(Difference, Blame)>> {
        let tier = difference.failing.mode.tier();
        if self.rule.is_none() || self.grounds.asserted || tier < Tier::Maglev {
            return Ok(None);
        }
        let case = Case::of(engine, difference);
        let Some(run) = case.wrong_run(&difference.failing)? else { return Ok(None) };
        let cured = without(&difference.failing, &self.grounds.sufficient);
        let in_mode = |mode| cured.with(|setup| (setup.mode, setup.deopt_at) = (mode, None));
        let (plain, eager, stressed) = match tier {
            Tier::Maglev => (Mode::Maglev, Mode::MaglevEager, Mode::MaglevDeopt),
            _ => (Mode::Turbofan, Mode::TurbofanEager, Mode::TurbofanDeopt),
        };
        let mut setups = vec![in_mode(plain), in_mode(eager)];
        // The seed is that of `Math.random` too.
        let seeds = (0..OTHER_THRESHOLDS).filter(|_| !difference.program.source.contains("random"));
        setups.extend(seeds.map(|seed| {
            in_mode(plain).with(|setup| {
                setup.seed = seed * 3;
                setup.twists.push(Twist::EarlyTiers);
            })
        }));
        if run.proof.deopts != Some(0) {
            let at = |guards| in_mode(stressed).with(|setup| setup.deopt_at = Some(guards));
            let guards = engine.run(case.program, &at(Vec::new()), case.way)?.insight.guards;
            // A repro's last calls are the ones that go wrong.
            setups.extend((1..=guards).rev().take(MOST_SWEPT).map(|guard| at(vec![guard])));
        }
        let wrong = setups.into_par_iter().filter(|setup| engine.info().has(setup.mode));
        let wrong = wrong.find_map_first(|setup| case.wrong_run(&setup).map(|run| Some((setup, run?))).transpose());
        let Some((failing, run)) = wrong.transpose()? else { return Ok(None) };
        let Some(kind) = disagreement(case.expected, &run.seen) else { return Ok(None) };
        let other = Difference { kind, modes: vec![failing.mode], failing, actual: run.seen, ..difference.clone() };
        let deeper = blame(engine, &other)?;
        Ok(deeper.underlies(self, engine, difference)?.then_some((other, deeper)))
    }

    /// The earlier rules that the failure needs too, and that may well do their work after the blamed one: they are in
    /// the same pass, or it gives them more to do. One program cannot tell which of them is at fault.
    /// With `is_suspect`, every earlier rule that it needs is one.
    pub(crate) fn rivals(&self, engine: &dyn Engine, difference: &Difference, is_suspect: bool) -> Result<Vec<Blame>> {
        let Some(rule) = self.rule.as_ref().filter(|_| !self.is_proven(difference)) else { return Ok(Vec::new()) };
        let (case, setup) = (Case::of(engine, difference), &difference.failing);
        let run_without = |rules: &[String]| engine.run(case.program, &without(setup, rules), case.way);
        let (wrong, cured) = (run_without(&[])?, run_without(&self.cure)?);
        let mut rivals = Vec::new();
        for rival in Rule::ALL.iter().map(|other| Blame::of_rule(other.name())).filter(|rival| rival.is_before(self)) {
            let (with_it, without_it) = (wrong.insight.fired(&rival.cure[0]), cured.insight.fired(&rival.cure[0]));
            let may_follow = rival.pass == self.pass || without_it < with_it;
            let is_rival = is_suspect || may_follow && run_without(&rival.cure)?.insight.fired(rule).is_some();
            if is_rival && (with_it.is_some() || wrong.insight.rewrites.is_empty()) && rival.cures(&case, setup)? {
                rivals.push(rival);
            }
        }
        Ok(rivals)
    }

    fn of_rule(name: &str) -> Blame {
        let pass = name.split_once('/').map(|(pass, _)| pass.to_owned());
        Blame { pass, rule: Some(name.to_owned()), cure: vec![name.to_owned()], ..Blame::default() }
    }

    /// Whether the rule was caught in the act, by an assertion of its own, in a program that is wrong without assertions.
    pub(crate) fn is_proven(&self, difference: &Difference) -> bool {
        self.grounds.asserted && difference.kind != Kind::Assertion
    }

    /// Whether its rule comes earlier in the pipeline than that of `other`.
    pub(crate) fn is_before(&self, other: &Blame) -> bool {
        let place = |blame: &Blame| blame.rule.as_ref().and_then(|rule| rule.parse::<Rule>().ok());
        place(self).zip(place(other)).is_some_and(|(own, other)| own < other)
    }

    /// Bisects the blamed rule's counter for the one rewrite that matters.
    pub(crate) fn find_rewrite(&mut self, engine: &dyn Engine, difference: &Difference) -> Result<()> {
        let Some(rule) = &self.rule else { return Ok(()) };
        let case = Case::of(engine, difference);
        // A later rule may make the same mistake once this one is off.
        let innocent = if self.cures(&case, &difference.failing)? { &[][..] } else { &self.grounds.innocent };
        let Some((setup, run)) = case.failure(&without(&difference.failing, innocent))? else { return Ok(()) };
        // A run that crashed has not said how often the rule fired.
        let fired = run.insight.fired(rule).unwrap_or(MOST_REWRITES);
        let limited = |count| setup.with(|setup| setup.rewrite_limit = Some((rule.clone(), count)));
        let setup = limited(first_true(0, fired, |count| Ok(case.wrong_run(&limited(count))?.is_some()))?);
        self.rewrite = case.wrong_run(&setup)?.and_then(|run| run.insight.last_rewrite);
        self.rewrite_setup = Some(setup);
        Ok(())
    }

    /// Whether the cause is known without reducing the program.
    pub fn is_final(&self) -> bool {
        self.rule.is_some() || self.signature.is_some()
    }

    /// The same for each finding of one cause, whatever the seed, and for a rule whatever the tier.
    pub fn id(&self, engine: &dyn Engine, difference: &Difference) -> String {
        let info = engine.info();
        let tier = info.tier(difference.failing.mode);
        let (name, cause) = match (&self.rule, &self.signature) {
            (Some(rule), _) => (rule.clone(), rule.clone()),
            (None, Some(signature)) => (format!("{}-crash", info.identity.name), signature.clone()),
            (None, None) => {
                let kind = if difference.kind == Kind::Allowed { Kind::Mismatch } else { difference.kind };
                let subject = self.pass.clone().unwrap_or_else(|| kind.to_string());
                let parts = self.cure.iter().chain(&self.operations).map(String::as_str);
                (
                    format!("{}-{tier}-{subject}", info.identity.name),
                    format!("{kind} {}", parts.collect::<Vec<_>>().join(" ")),
                )
            }
        };
        let name = name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        format!("{name}-{:06x}", xxh3_64(cause.as_bytes()) >> 40)
    }
}

/// The least number above `low` for which `holds`, given that it holds for `high` and not for `low`.
pub(crate) fn first_true(mut low: u64, mut high: u64, mut holds: impl FnMut(u64) -> Result<bool>) -> Result<u64> {
    while low + 1 < high {
        let middle = low + (high - low) / 2;
        if holds(middle)? { high = middle } else { low = middle }
    }
    Ok(high)
}

/// Drops items for as long as the rest `suffice`.
pub(crate) fn fewest<T: Clone>(items: &[T], mut suffice: impl FnMut(&[T]) -> Result<bool>) -> Result<Vec<T>> {
    let mut kept = items.to_vec();
    let mut size = kept.len().next_power_of_two();
    while size > 0 {
        let mut start = 0;
        while start < kept.len() {
            let rest = [&kept[..start], &kept[(start + size).min(kept.len())..]].concat();
            if suffice(&rest)? { kept = rest } else { start += size }
        }
        size /= 2;
    }
    Ok(kept)
}
