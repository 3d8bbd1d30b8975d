//! Turns differences into one finding for each cause: confirm, blame, recognise, reduce, store.

use crate::blame::{Blame, blame};
use crate::compare::{Case, Difference, Kind, disagreement, unusable};
use crate::engine::{Engine, Spec, Word, is_compiled};
use crate::finding::Finding;
use crate::program::{Loading, Program};
use crate::reduce::{is_visible, plainest_setup, reduce};
use crate::run::{Ending, Observation, Setup, Way};
use crate::store::{FORMAT, Store};
use crate::summary::Entry;
use crate::{interrupt, syntax};
use anyhow::Result;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

/// A cause that only a reduction can name is taken on sight once this many have ended in it...
const REDUCTIONS_TO_TRUST: u64 = 2;
/// ...and even then one sighting in this many is reduced, in case another bug looks the same.
const SIGHTINGS_PER_REDUCTION: u64 = 16;

pub struct Triage<'a> {
    engine: &'a dyn Engine,
    spec: &'a Spec,
    /// An engine to ask which of two tiers is right.
    pub referee: Option<&'a dyn Engine>,
    start: Instant,
    causes: Mutex<BTreeMap<String, Cause>>,
}

struct Cause {
    entry: Entry,
    blame: Blame,
    reductions: u64,
}

impl<'a> Triage<'a> {
    pub fn new(engine: &'a dyn Engine, spec: &'a Spec) -> Triage<'a> {
        Triage { engine, spec, referee: None, start: Instant::now(), causes: Mutex::default() }
    }

    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = self.causes().values().map(|cause| cause.entry.clone()).collect();
        entries.sort_by(|first, second| first.first_seen_seconds.total_cmp(&second.first_seen_seconds));
        entries
    }

    fn causes(&self) -> MutexGuard<'_, BTreeMap<String, Cause>> {
        self.causes.lock().expect("no thread panics here")
    }

    /// Counts a difference under its cause, and writes a finding if the cause is new. Returns that finding.
    pub fn record(&self, difference: &Difference, store: &Store) -> Result<Option<Finding>> {
        let seen_at = self.start.elapsed().as_secs_f64();
        if self.recognise(difference)? {
            return Ok(None);
        }
        let first = blame(self.engine, difference)?;
        let mut sightings = 1;
        let first_id = first.id(self.engine, difference);
        if first.is_final() {
            let stored = store.has(&first_id).then(|| store.load(&first_id)).transpose()?;
            let mut entry = self.entry(&first_id, &first, difference, seen_at);
            if let Some(stored) = &stored {
                (entry.kind, entry.repro) = (stored.kind(), Some(store.repro_path(stored)));
            }
            // Counting it now keeps other threads from reducing the same cause.
            if !self.count(entry, &first, 0) || stored.is_some() {
                return Ok(None);
            }
        }
        let pending = store.hold(self.spec, difference)?;
        let finding = self.work_up(difference, first.clone())?;
        let is_new = store.add(&finding, &difference.program)?;
        pending.release()?;
        let mut entry = self.entry(&finding.id, &finding.blame, &finding.difference, seen_at);
        if first.is_final()
            && let Some(cause) = self.causes().remove(&first_id)
        {
            sightings = cause.entry.count;
            entry.add_modes(&cause.entry.modes);
        }
        (entry.count, entry.repro) = (sightings, Some(store.repro_path(&finding)));
        self.count(entry, &finding.blame, 1);
        Ok(is_new.then_some(finding))
    }

    /// Confirms, blames and counts a difference without reducing it, unless only that can show it to be allowed.
    pub fn assess(&self, difference: &Difference) -> Result<Finding> {
        let seen_at = self.start.elapsed().as_secs_f64();
        let first = blame(self.engine, difference)?;
        let finding = if self.is_allowed(difference)? {
            self.work_up(difference, first)?
        } else {
            self.conclude(difference.clone(), first, 2)?
        };
        self.count(self.entry(&finding.id, &finding.blame, &finding.difference, seen_at), &finding.blame, 0);
        Ok(finding)
    }

    /// Reduces and stores a difference even if its cause is known. Returns the finding as it was worked out.
    pub fn reduce(&self, difference: &Difference, store: &Store) -> Result<Finding> {
        let pending = store.hold(self.spec, difference)?;
        let finding = self.work_up(difference, blame(self.engine, difference)?)?;
        let mut entry = self.entry(&finding.id, &finding.blame, &finding.difference, 0.0);
        let is_new = store.add(&finding, &difference.program)?;
        entry.repro = Some(if is_new { store.repro_path(&finding) } else { store.add_repro(&finding)? });
        pending.release()?;
        self.count(entry, &finding.blame, 1);
        Ok(finding)
    }

    fn entry(&self, id: &str, blame: &Blame, difference: &Difference, first_seen_seconds: f64) -> Entry {
        let Difference { kind, modes, .. } = difference.clone();
        let tier = self.engine.info().tier(difference.failing.mode).to_owned();
        let pass = blame.pass.clone();
        Entry { id: id.to_owned(), kind, modes, tier, pass, count: 1, first_seen_seconds, repro: None, known: None }
    }

    /// Returns whether the cause is new to this run.
    fn count(&self, entry: Entry, blame: &Blame, reductions: u64) -> bool {
        let mut causes = self.causes();
        let Some(cause) = causes.get_mut(&entry.id) else {
            return causes.insert(entry.id.clone(), Cause { entry, blame: blame.clone(), reductions }).is_none();
        };
        cause.entry.add(entry);
        cause.reductions += reductions;
        false
    }

    /// Counts it under a cause that keeps coming back, if it has the same tier, operations and cure.
    fn recognise(&self, difference: &Difference) -> Result<bool> {
        let is_candidate = |cause: &&Cause| {
            let Cause { entry, blame, reductions } = cause;
            let is_trusted = *reductions >= REDUCTIONS_TO_TRUST && entry.count % SIGHTINGS_PER_REDUCTION != 0;
            is_trusted
                && !blame.is_final()
                && entry.kind == difference.kind
                && entry.modes.contains(&difference.failing.mode)
        };
        let candidates: Vec<_> = self
            .causes()
            .values()
            .filter(is_candidate)
            .map(|cause| (cause.entry.id.clone(), cause.blame.clone()))
            .collect();
        let operations =
            if candidates.is_empty() { Default::default() } else { syntax::operations(&difference.program) };
        for (id, known) in candidates {
            let is_alike = known.operations.is_subset(&operations)
                && known.fits(&Case::of(self.engine, difference), &difference.failing)?;
            // In t8 a rule would be blamed if this were another bug, and finding that out is cheap.
            if is_alike && !(self.engine.info().exact && blame(self.engine, difference)?.is_final()) {
                self.count(self.entry(&id, &known, difference, f64::MAX), &known, 0);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn work_up(&self, difference: &Difference, first: Blame) -> Result<Finding> {
        let confirmed = match self.as_script(difference, &first)? {
            Some(script) => Some(script),
            None => self.confirm(difference)?,
        };
        let start = confirmed.as_ref().unwrap_or(difference);
        let first = if start.failing == difference.failing { first } else { blame(self.engine, start)? };
        let mut reduced = reduce(self.engine, start, &first, Way::Quick)?;
        match self.confirm(&reduced)? {
            Some(alone) => reduced = alone,
            // The worker's history was part of the cause, so only new processes can be trusted.
            None if confirmed.is_some() => reduced = reduce(self.engine, start, &first, Way::Fresh)?,
            None => {}
        }
        let mut last = if interrupt::requested() { first } else { blame(self.engine, &reduced)? };
        reduced.modes = self.failing_modes(&reduced)?;
        last.find_rewrite(self.engine, &reduced)?;
        if self.is_allowed(&reduced)? {
            reduced.kind = Kind::Allowed;
        }
        reduced.failing = plainest_setup(self.engine, &reduced)?;
        self.conclude(reduced, last, if self.engine.info().exact { 10 } else { 5 })
    }

    /// A user's file that needs nothing of its host can be reduced in workers, with no process started for each try.
    fn as_script(&self, difference: &Difference, blame: &Blame) -> Result<Option<Difference>> {
        let program = &difference.program;
        if program.loading != Loading::File || program.has_imports() || program.has_clock() {
            return Ok(None);
        }
        let program = Program { loading: Loading::Script, ..program.clone() };
        let expected = self.engine.run(&program, &difference.base, Way::Quick)?.seen;
        let case = Case { program: &program, expected: &expected, ..Case::of(self.engine, difference) };
        let run = case
            .wrong_run(&difference.failing)?
            .filter(|run| disagreement(&expected, &run.seen) == Some(difference.kind));
        match run {
            Some(run) if expected.ending == difference.expected.ending && blame.fits(&case, &difference.failing)? => {
                self.confirm(&Difference { program, expected, actual: run.seen, ..difference.clone() })
            }
            _ => Ok(None),
        }
    }

    /// The difference as new processes show it, in the first of its modes in which they do.
    fn confirm(&self, difference: &Difference) -> Result<Option<Difference>> {
        let base = self.engine.run(&difference.program, &difference.base, Way::Fresh)?;
        let case = Case { expected: &base.seen, way: Way::Fresh, ..Case::of(self.engine, difference) };
        let modes = difference.modes.iter().filter(|_| unusable(self.engine, &base).is_none());
        for &mode in modes {
            if let Some((failing, run)) = case.failure(&difference.failing.with(|setup| setup.mode = mode))? {
                // What a shell prints for an uncaught exception is not what a worker reports.
                let is_quick = self.engine.info().exact || difference.program.loading != Loading::Script;
                let (expected, actual) = if is_quick {
                    (base.seen.clone(), run.seen)
                } else {
                    (difference.expected.clone(), difference.actual.clone())
                };
                return Ok(Some(Difference { failing, expected, actual, ..difference.clone() }));
            }
        }
        Ok(None)
    }

    /// The modes in which the repro fails, that of its setup first.
    fn failing_modes(&self, difference: &Difference) -> Result<Vec<t8_config::Mode>> {
        let case = Case::of(self.engine, difference);
        let mut modes = vec![difference.failing.mode];
        for &mode in difference.modes.iter().filter(|&&mode| mode != difference.failing.mode) {
            let setup = difference.failing.with(|setup| setup.mode = mode);
            modes.extend((difference.kind == Kind::Hang || case.fails(&setup)?).then_some(mode));
        }
        Ok(modes)
    }

    /// Whether the difference goes away once approximate results lose their last digits.
    fn is_allowed(&self, difference: &Difference) -> Result<bool> {
        let rounded = syntax::without_approximations(&difference.program);
        let Some(program) = rounded.filter(|_| difference.kind == Kind::Mismatch && !self.engine.info().exact) else {
            return Ok(false);
        };
        let base = self.engine.run(&program, &difference.base, Way::Quick)?;
        let case = Case { program: &program, expected: &base.seen, ..Case::of(self.engine, difference) };
        Ok(base.seen.ending == difference.expected.ending && !case.fails(&difference.failing)?)
    }

    /// Runs the report's two commands `tries` times, and writes down what they show.
    fn conclude(&self, mut difference: Difference, blame: Blame, tries: u32) -> Result<Finding> {
        let engine = self.engine;
        let id = blame.id(engine, &difference);
        let tries = if difference.kind == Kind::Hang || interrupt::requested() { 1 } else { tries };
        let expected = engine.run(&difference.program, &difference.base, Way::Fresh)?.seen;
        let mut shown = 0;
        for _ in 0..tries {
            let actual = engine.run(&difference.program, &difference.failing, Way::Fresh)?.seen;
            let was_cut_short = [&expected, &actual].iter().any(|seen| seen.ending == Ending::Interrupted);
            if !was_cut_short && disagreement(&expected, &actual).is_some() {
                (difference.expected, difference.actual) = (expected.clone(), actual);
                shown += 1;
            }
        }
        if shown < tries && !interrupt::requested() && difference.kind != Kind::Allowed {
            difference.kind = Kind::Flaky;
        }
        let command = |setup: &Setup| {
            let mut command = engine.command(&difference.program, setup);
            let state =
                (!is_visible(&difference.expected, &difference.actual)).then(|| Word::Text("--state".to_owned()));
            command.0.extend(state);
            command
        };
        let info = engine.info();
        Ok(Finding {
            format: FORMAT,
            id,
            engine: info.identity.clone(),
            spec: self.spec.clone(),
            suite: info.suite,
            tier: info.tier(difference.failing.mode).to_owned(),
            blame,
            right_command: command(&difference.base),
            wrong_command: command(&difference.failing),
            reproduced: (shown, tries),
            opinion: self.opinion(&difference)?,
            difference,
        })
    }

    fn opinion(&self, difference: &Difference) -> Result<Option<String>> {
        let Some(referee) =
            self.referee.filter(|_| difference.kind == Kind::Mismatch && is_compiled(difference.failing.mode))
        else {
            return Ok(None);
        };
        let setup = Setup::new(referee.info().base(), 0, difference.base.budget);
        let Observation { output, ending, .. } = referee.run(&difference.program, &setup, Way::Quick)?.seen;
        let verdict = match (output == difference.expected.output, output == difference.actual.output) {
            (true, true) => return Ok(None),
            (true, false) => "prints the expected output",
            (false, true) => "prints the actual output, so it may be the lower tier that is wrong",
            (false, false) if ending != Ending::Completed => "cannot run it",
            (false, false) => "prints neither output",
        };
        Ok(Some(format!("{} {verdict}", referee.info().identity)))
    }
}
