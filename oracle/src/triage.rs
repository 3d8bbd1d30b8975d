//! Groups differences by cause, and stores one finding for each.

use crate::blame::{Blame, blame};
use crate::compare::{Case, Difference};
use crate::doubt::Doubt;
use crate::engine::{Engine, Spec};
use crate::finding::Finding;
use crate::store::{Pending, Store};
use crate::summary::Entry;
use crate::syntax;
use crate::workup::Workup;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;
use t8_config::Rule;

/// A cause that only a reduction can name is taken on sight once this many have ended in it...
const REDUCTIONS_TO_TRUST: u64 = 2;
/// ...and even then one sighting in this many is reduced, in case another bug looks the same.
const SIGHTINGS_PER_REDUCTION: u64 = 16;
/// A cause that has been met this often takes in repros that its rule cures, although they blame a later rule...
const SIGHTINGS_TO_HOST: u64 = 3;
/// ...but for each such rule only one, and one more for so many sightings of its own.
const SIGHTINGS_PER_GUEST: u64 = 200;
/// How often a report's commands are run for a difference that is not reduced.
const TRIES_UNREDUCED: u32 = 2;

/// The causes that one run has met. Any number of threads may feed it.
pub struct Triage<'a> {
    engine: &'a dyn Engine,
    spec: &'a Spec,
    /// An engine to ask which of two tiers is right.
    pub referee: Option<&'a dyn Engine>,
    start: Instant,
    causes: Mutex<BTreeMap<String, Cause>>,
    doubts: Mutex<BTreeMap<String, Doubt>>,
}

/// A difference that has been worked up, and is not yet stored.
struct Worked<'a> {
    finding: Finding,
    original: &'a Difference,
    pending: Option<Pending>,
}

struct Cause {
    entry: Entry,
    blame: Blame,
    reductions: u64,
    /// How many repros that were blamed on each other id are counted here.
    guests: BTreeMap<String, u64>,
}

impl<'a> Triage<'a> {
    /// `spec` is how `engine` was opened, which a finding keeps for `replay`.
    pub fn new(engine: &'a dyn Engine, spec: &'a Spec) -> Triage<'a> {
        Triage {
            engine,
            spec,
            referee: None,
            start: Instant::now(),
            causes: Mutex::default(),
            doubts: Mutex::default(),
        }
    }

    /// The causes so far, in the order in which they were met.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = self.causes().values().map(|cause| cause.entry.clone()).collect();
        entries.sort_by(|first, second| first.first_seen_seconds.total_cmp(&second.first_seen_seconds));
        entries
    }

    fn causes(&self) -> MutexGuard<'_, BTreeMap<String, Cause>> {
        self.causes.lock().expect("no thread panics here")
    }

    fn doubts(&self) -> MutexGuard<'_, BTreeMap<String, Doubt>> {
        self.doubts.lock().expect("no thread panics here")
    }

    fn workup(&self) -> Workup<'a> {
        Workup { engine: self.engine, spec: self.spec, referee: self.referee }
    }

    /// Counts a difference under its cause, and writes a finding if the cause is new. Returns that finding.
    /// One whose blame is in doubt waits for [`Triage::finish`].
    pub fn record(&self, difference: &Difference, store: &Store) -> Result<Option<Finding>> {
        let seen_at = self.start.elapsed().as_secs_f64();
        if self.recognise(difference)? {
            return Ok(None);
        }
        let first = blame(self.engine, difference)?;
        let first_id = first.is_final().then(|| first.id(self.engine, difference));
        if let Some(id) = &first_id {
            // Counting it now keeps other threads from reducing the same cause.
            if !self.count(self.sighting(id, &first, difference, seen_at), &first, 0)
                && !self.may_end_doubt(id, difference)?
            {
                return Ok(None);
            }
            if store.has(id) {
                let stored = store.load(id)?;
                self.settle(Some(id), store.entry(&stored), &first);
                return Ok(None);
            }
        }
        let (finding, pending) = self.work_up(difference, first.clone(), store, &|_| {})?;
        let entry = Entry { first_seen_seconds: seen_at, ..store.entry(&finding) };
        let doubt =
            if store.has(&finding.id) { None } else { Doubt::about(self.engine, &finding, difference, &first)? };
        if let Some(doubt) = doubt {
            self.settle(first_id.as_deref(), Entry { repro: None, ..entry }, &finding.blame);
            let doubt = Doubt { pending, ..doubt };
            let mut doubts = self.doubts();
            let doubt = match doubts.remove(&finding.id) {
                Some(earlier) => earlier.or(doubt)?,
                None => doubt,
            };
            doubts.insert(finding.id, doubt);
            return Ok(None);
        }
        let (id, sighting) = (finding.id.clone(), first_id.as_deref());
        let host = self.host_of(&finding, store)?;
        let written = self.file(Worked { finding, original: difference, pending }, sighting, entry, host, store)?;
        if store.has(&id) {
            self.doubts().remove(&id).and_then(|doubt| doubt.pending).map(Pending::release).transpose()?;
        }
        Ok(written)
    }

    /// Decides the findings whose blame is still in doubt, and returns those that it writes. If a rival has been
    /// found at fault without it and it never without the rival, it is a repro of that one.
    pub fn finish(&self, store: &Store) -> Result<Vec<Finding>> {
        let mut doubts: Vec<(String, Doubt)> = std::mem::take(&mut *self.doubts()).into_iter().collect();
        // A rival is earlier in the pipeline, and may itself be waiting.
        doubts.sort_by_key(|(_, doubt)| doubt.finding.blame.rule.as_ref().and_then(|rule| rule.parse::<Rule>().ok()));
        let mut written = Vec::new();
        for (id, Doubt { finding, original, pending, question }) in doubts {
            let mut named = question.rivals.into_iter().map(|rival| (rival.id(self.engine, &original), rival));
            let host = match named.find(|(rival, _)| self.causes().contains_key(rival) && store.has(rival)) {
                Some(rival) if !store.has(&id) => Some(rival),
                _ => self.host_of(&finding, store)?,
            };
            let entry = store.entry(&finding);
            written.extend(self.file(
                Worked { finding, original: &original, pending },
                Some(&id),
                entry,
                host,
                store,
            )?);
        }
        Ok(written)
    }

    /// Whether `difference` waits for [`Triage::finish`].
    pub fn is_holding(&self, difference: &Difference) -> bool {
        self.doubts().values().any(|doubt| doubt.original.program == difference.program)
    }

    fn may_end_doubt(&self, id: &str, difference: &Difference) -> Result<bool> {
        let question = self.doubts().get(id).map(|doubt| doubt.question.clone());
        question.map_or(Ok(false), |question| question.may_be_answered_by(self.engine, difference))
    }

    /// Stores a finding, or its repro in the folder of `host`, with the sightings that were counted under `id`.
    /// Returns it if it is new.
    fn file(
        &self,
        Worked { finding, original, pending }: Worked,
        id: Option<&str>,
        entry: Entry,
        host: Option<(String, Blame)>,
        store: &Store,
    ) -> Result<Option<Finding>> {
        let Some((host, known)) = host else {
            let is_new = save(&finding, original, pending, store)?;
            self.settle(id, entry, &finding.blame);
            return Ok(is_new.then_some(finding));
        };
        store.add_repro(&Finding { id: host.clone(), ..finding })?;
        pending.map(Pending::release).transpose()?;
        self.settle(id, self.sighting(&host, &known, original, entry.first_seen_seconds), &known);
        Ok(None)
    }

    /// The cause that a new finding is counted under for the time being: one that is common, comes earlier in the
    /// pipeline, and whose rule cures the new repro too. A rule that only uncovers it is seldom blamed twice.
    fn host_of(&self, finding: &Finding, store: &Store) -> Result<Option<(String, Blame)>> {
        if store.has(&finding.id) || finding.blame.is_proven(&finding.difference) {
            return Ok(None);
        }
        let has_room = |cause: &&Cause| {
            let guests = cause.guests.get(&finding.id).copied().unwrap_or(0);
            cause.entry.count >= SIGHTINGS_TO_HOST
                && guests <= cause.entry.count / SIGHTINGS_PER_GUEST
                && cause.blame.is_before(&finding.blame)
        };
        let name_and_blame = |cause: &Cause| (cause.entry.id.clone(), cause.blame.clone());
        let candidates: Vec<_> = self.causes().values().filter(has_room).map(name_and_blame).collect();
        let case = Case::of(self.engine, &finding.difference);
        for (id, known) in candidates {
            if store.has(&id) && known.cures(&case, &finding.difference.failing)? {
                if let Some(cause) = self.causes().get_mut(&id) {
                    *cause.guests.entry(finding.id.clone()).or_default() += 1;
                }
                return Ok(Some((id, known)));
            }
        }
        Ok(None)
    }

    /// Confirms, blames and counts a difference without reducing it, unless only that can show it to be allowed.
    pub fn assess(&self, difference: &Difference) -> Result<Finding> {
        let first_seen_seconds = self.start.elapsed().as_secs_f64();
        let (workup, first) = (self.workup(), blame(self.engine, difference)?);
        let finding = if workup.is_allowed(difference)? {
            workup.complete(difference, first, &|_| {})?
        } else {
            workup.conclude(difference.clone(), first, TRIES_UNREDUCED)?
        };
        self.count(Entry { first_seen_seconds, ..finding.entry() }, &finding.blame, 0);
        Ok(finding)
    }

    /// Reduces and stores a difference even if its cause is known, and returns the finding as it was worked out.
    /// `progress` is given each smaller program.
    pub fn reduce(&self, difference: &Difference, store: &Store, progress: &(dyn Fn(&str) + Sync)) -> Result<Finding> {
        let (finding, pending) = self.work_up(difference, blame(self.engine, difference)?, store, progress)?;
        let is_new = save(&finding, difference, pending, store)?;
        let repro = Some(if is_new { store.repro_path(&finding) } else { store.add_repro(&finding)? });
        self.count(Entry { repro, ..finding.entry() }, &finding.blame, 1);
        Ok(finding)
    }

    /// Works a difference up, keeping it on disk until the result is released.
    fn work_up(
        &self,
        difference: &Difference,
        first: Blame,
        store: &Store,
        progress: &(dyn Fn(&str) + Sync),
    ) -> Result<(Finding, Option<Pending>)> {
        // A disk that is full must not cost the finding too.
        let pending = store.hold(self.spec, difference).ok();
        let finding = self.workup().complete(difference, first, &|source| {
            pending.iter().for_each(|pending| pending.checkpoint(source));
            progress(source);
        })?;
        Ok((finding, pending))
    }

    /// Only the mode that was blamed is listed, since another that fails may do so for another cause.
    fn sighting(&self, id: &str, blame: &Blame, difference: &Difference, first_seen_seconds: f64) -> Entry {
        let mode = difference.failing.mode;
        Entry {
            id: id.to_owned(),
            kind: difference.kind,
            modes: vec![mode],
            tier: self.engine.info().tier(mode).to_owned(),
            pass: blame.pass.clone(),
            count: 1,
            first_seen_seconds,
            repro: None,
            known: None,
        }
    }

    /// Returns whether the cause is new to this run.
    fn count(&self, entry: Entry, blame: &Blame, reductions: u64) -> bool {
        count_in(&mut self.causes(), entry, blame, reductions)
    }

    /// Counts a difference that has been worked up, or moves the sightings that were counted under `id` meanwhile.
    fn settle(&self, id: Option<&str>, mut entry: Entry, blame: &Blame) {
        let mut causes = self.causes();
        if let Some(sightings) = id.and_then(|id| causes.remove(id)) {
            (entry.count, entry.first_seen_seconds) = (0, f64::MAX);
            entry.add(sightings.entry);
        }
        count_in(&mut causes, entry, blame, 1);
    }

    /// Counts it under a cause that keeps coming back, if it has the same tier, operations and cure.
    fn recognise(&self, difference: &Difference) -> Result<bool> {
        let is_candidate = |cause: &&Cause| {
            let Cause { entry, blame, reductions, .. } = cause;
            let is_trusted = *reductions >= REDUCTIONS_TO_TRUST && entry.count % SIGHTINGS_PER_REDUCTION != 0;
            is_trusted
                && !blame.is_final()
                && entry.kind == difference.kind
                && entry.modes.contains(&difference.failing.mode)
        };
        let name_and_blame = |cause: &Cause| (cause.entry.id.clone(), cause.blame.clone());
        let candidates: Vec<_> = self.causes().values().filter(is_candidate).map(name_and_blame).collect();
        if candidates.is_empty() {
            return Ok(false);
        }
        let operations = syntax::operations(&difference.program);
        for (id, known) in candidates {
            let is_alike = known.operations.is_subset(&operations)
                && known.fits(&Case::of(self.engine, difference), &difference.failing)?;
            // In t8 a rule would be blamed if this were another bug, and finding that out is cheap.
            if is_alike && !(self.engine.info().exact && blame(self.engine, difference)?.is_final()) {
                self.count(self.sighting(&id, &known, difference, f64::MAX), &known, 0);
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Returns whether the store lacked the finding.
fn save(finding: &Finding, original: &Difference, pending: Option<Pending>, store: &Store) -> Result<bool> {
    let is_new = store.add(finding, &original.program).with_context(|| {
        format!("{} was not saved. Its repro is:\n{}", finding.id, finding.difference.program.source)
    })?;
    pending.map(Pending::release).transpose()?;
    Ok(is_new)
}

fn count_in(causes: &mut BTreeMap<String, Cause>, entry: Entry, blame: &Blame, reductions: u64) -> bool {
    let Some(cause) = causes.get_mut(&entry.id) else {
        return causes
            .insert(entry.id.clone(), Cause { entry, blame: blame.clone(), reductions, guests: BTreeMap::new() })
            .is_none();
    };
    cause.entry.add(entry);
    cause.reductions += reductions;
    false
}
