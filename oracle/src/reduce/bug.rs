//! Decides whether a changed program still has the same bug, and shrinks the setup that shows it.

use crate::blame::{Blame, fewest};
use crate::compare::{Case, Difference, Kind, disagreement, doubt, unusable};
use crate::engine::Engine;
use crate::run::{Budget, Ending, Observation, Setup, Way};
use anyhow::Result;
use std::mem::discriminant;

pub struct Bug<'a> {
    engine: &'a dyn Engine,
    original: &'a Difference,
    blame: &'a Blame,
    way: Way,
    /// Not much more than the original takes, so that an edit which makes a loop endless costs little.
    budget: Budget,
    overflowed: bool,
}

impl<'a> Bug<'a> {
    pub fn new(engine: &'a dyn Engine, original: &'a Difference, blame: &'a Blame, way: Way) -> Result<Bug<'a>> {
        let base = engine.run(&original.program, &original.base, way)?;
        let mut slowest = base.elapsed;
        if original.kind != Kind::Hang {
            slowest = slowest.max(engine.run(&original.program, &original.failing, way)?.elapsed);
        }
        let milliseconds = slowest.as_millis() as u64 * 4 + 400;
        let budget = Budget { milliseconds, fuel: base.insight.fuel.map(|fuel| fuel * 2 + 2000) };
        Ok(Bug { engine, original, blame, way, budget, overflowed: base.overflowed })
    }

    /// The difference that `source` shows, if it is of the same kind, in the same mode, and has the same blame.
    pub fn shown_by(&self, source: String, latest: &Setup) -> Result<Option<Difference>> {
        let Bug { engine, original, way, .. } = *self;
        let program = original.program.with_source(source);
        let budgeted = |setup: &Setup| setup.with(|setup| setup.budget = self.budget);
        let base = engine.run(&program, &budgeted(&original.base), way)?;
        let ends_alike =
            base.seen.ending == Ending::Completed || is_alike(&base.seen.ending, &original.expected.ending);
        if unusable(engine, &base).is_some() || !ends_alike || base.overflowed && !self.overflowed {
            return Ok(None);
        }
        let case = Case { engine, program: &program, expected: &base.seen, way };
        let Some((failing, run)) = case.failure(&budgeted(latest))? else { return Ok(None) };
        let is_same = disagreement(&base.seen, &run.seen) == Some(original.kind)
            && (original.kind == Kind::Mismatch || is_alike(&run.seen.ending, &original.actual.ending))
            && (!run.overflowed || self.overflowed)
            && (is_visible(&base.seen, &run.seen) || !is_visible(&original.expected, &original.actual))
            && self.blame.fits(&case, &failing)?;
        if !is_same {
            return Ok(None);
        }
        let failing = failing.with(|setup| setup.budget = original.failing.budget);
        let (kind, modes, base_setup) = (original.kind, original.modes.clone(), original.base.clone());
        let difference =
            Difference { program, kind, modes, base: base_setup, failing, expected: base.seen, actual: run.seen };
        // Only what could turn unsteady is worth the extra runs.
        let may_waver = !engine.info().exact
            && ["process", "stack", "catch"].iter().any(|word| difference.program.source.contains(word));
        let is_user_code = !difference.program.has_helpers();
        Ok((!(may_waver && is_user_code) || doubt(engine, &difference, way)?.is_none()).then_some(difference))
    }
}

fn is_alike(ending: &Ending, other: &Ending) -> bool {
    match (ending, other) {
        (Ending::Threw(error), Ending::Threw(other)) => error.split(':').next() == other.split(':').next(),
        (Ending::Crashed { signature, .. }, Ending::Crashed { signature: other, .. }) => signature == other,
        (Ending::Assertion { rule, .. }, Ending::Assertion { rule: other, .. }) => rule == other,
        _ => discriminant(ending) == discriminant(other),
    }
}

/// Whether two runs differ in what a shell would show, and not only in their digests.
pub fn is_visible(expected: &Observation, actual: &Observation) -> bool {
    expected.output != actual.output || expected.ending != actual.ending || actual.ending != Ending::Completed
}

/// The failing setup with the fewest twists and flags, and as few forced deopts as will do.
pub fn plainest_setup(engine: &dyn Engine, difference: &Difference) -> Result<Setup> {
    let case = Case { way: if engine.info().exact { Way::Quick } else { Way::Fresh }, ..Case::of(engine, difference) };
    let holds =
        |setup: &Setup| Ok(case.wrong_run(setup)?.is_some_and(|run| is_same_result(&run.seen, &difference.actual)));
    let mut setup = difference.failing.clone();
    let Some(run) = case.wrong_run(&setup)? else { return Ok(setup) };
    setup.twists = fewest(&setup.twists, |twists| holds(&setup.with(|setup| setup.twists = twists.to_vec())))?;
    if !run.insight.stress_points.is_empty() {
        let at = |guards: &[u64]| setup.with(|setup| setup.deopt_at = Some(guards.to_vec()));
        let still_fails = |guards: &[u64]| Ok(!guards.is_empty() && case.wrong_run(&at(guards))?.is_some());
        let mut guards = fewest(&run.insight.stress_points, still_fails)?;
        // Each deopt renumbers the guards after it, so one that does alone may not be on the list.
        for guard in (1..=run.insight.guards.min(300)).take(if guards.len() > 1 { usize::MAX } else { 0 }) {
            if still_fails(&[guard])? {
                guards = vec![guard];
                break;
            }
        }
        setup = at(&guards);
    }
    let flags: Vec<String> = engine.flags(setup.mode);
    let only = |kept: &[String]| {
        setup.with(|setup| setup.without = flags.iter().filter(|flag| !kept.contains(flag)).cloned().collect())
    };
    Ok(if flags.is_empty() { setup.clone() } else { only(&fewest(&flags, |kept| holds(&only(kept)))?) })
}

fn is_same_result(seen: &Observation, other: &Observation) -> bool {
    seen.output == other.output && is_alike(&seen.ending, &other.ending)
}
