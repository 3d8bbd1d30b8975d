//! Shrinks the setup that shows a bug.

use super::bug::is_alike;
use crate::blame::{Blame, fewest};
use crate::compare::{Case, Difference, disagreement};
use crate::engine::Engine;
use crate::run::{Run, Setup, Way};
use anyhow::Result;

/// How many guards are each failed alone, in search of one that does what several did.
const MOST_GUARDS: u64 = 300;

/// `difference` without t8's twists and switches, if it has the same blame so. A reduction would come to lean on them.
pub fn untwisted(engine: &dyn Engine, difference: &Difference, blame: &Blame) -> Result<Option<Difference>> {
    let plain = difference.failing.with(|setup| (setup.twists, setup.off) = Default::default());
    if !engine.info().exact || plain == difference.failing {
        return Ok(None);
    }
    let case = Case::of(engine, difference);
    let Some((failing, run)) = case.failure(&plain)? else { return Ok(None) };
    let Some(kind) = disagreement(case.expected, &run.seen) else { return Ok(None) };
    Ok(blame.fits(&case, &failing)?.then(|| Difference { kind, failing, actual: run.seen, ..difference.clone() }))
}

/// `difference` with the fewest twists, switches and flags, as few forced deopts as will do, and no seed unless it matters.
pub fn plainest_setups(engine: &dyn Engine, mut difference: Difference) -> Result<Difference> {
    let exact = engine.info().exact;
    let case = Case { way: if exact { Way::Quick } else { Way::Fresh }, ..Case::of(engine, &difference) };
    let mut setup = difference.failing.clone();
    let Some(run) = case.wrong_run(&setup)? else { return Ok(difference) };
    let is_same = |other: &Run| other.seen.output == run.seen.output && is_alike(&other.seen.ending, &run.seen.ending);
    let holds = |setup: &Setup| Ok(case.wrong_run(setup)?.is_some_and(|other| is_same(&other)));
    setup.twists = fewest(&setup.twists, |twists| holds(&setup.with(|setup| setup.twists = twists.to_vec())))?;
    setup.off = fewest(&setup.off, |off| holds(&setup.with(|setup| setup.off = off.to_vec())))?;
    let flags = engine.flags(setup.mode);
    let only = |kept: &[String]| {
        setup.with(|setup| setup.without = flags.iter().filter(|flag| !kept.contains(flag)).cloned().collect())
    };
    setup = only(&fewest(&flags, |kept| holds(&only(kept)))?);
    if exact && setup.is_stressed() {
        setup.deopt_at = fewest_guards(&case, &setup, &run)?;
    }
    let is_seeded = setup.is_stressed() && setup.deopt_at.is_none() || difference.program.source.contains("random");
    let unseeded = setup.with(|setup| setup.seed = 0);
    if !is_seeded && case.wrong_run(&unseeded)?.is_some() {
        (setup, difference.base.seed) = (unseeded, 0);
    }
    Ok(Difference { failing: setup, ..difference })
}

fn fewest_guards(case: &Case, setup: &Setup, run: &Run) -> Result<Option<Vec<u64>>> {
    let fails = |guards: &[u64]| {
        Ok(!guards.is_empty() && case.wrong_run(&setup.with(|setup| setup.deopt_at = Some(guards.to_vec())))?.is_some())
    };
    // A run that crashed has not said which guards it failed.
    let (points, guards) = (&run.insight.stress_points, run.insight.fuel.map(|_| run.insight.guards));
    let kept = fewest(points, fails)?;
    if kept.len() != 1 {
        // Each deopt renumbers the guards after it, so one that does alone may not be on the list.
        for guard in 1..=guards.map_or(MOST_GUARDS, |guards| (guards * 4).min(MOST_GUARDS)) {
            if fails(&[guard])? {
                return Ok(Some(vec![guard]));
            }
        }
    }
    Ok((!kept.is_empty()).then_some(kept).or_else(|| setup.deopt_at.clone()))
}
