//! The fuzzing loop of tierdiff: generate, compare, keep what is new.

pub mod artifact;
mod corpus;
mod culprits;
mod plan;
mod seeds;
mod yields;

pub use plan::{Plan, dialect_of};

use anyhow::Result;
use corpus::Corpus;
use culprits::Culprits;
use rand::RngExt;
use seeds::Seeds;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use tierdiff_generator::{Dialect, Focus, Program as Generated, fresh_input, generate, mutate, rng_for};
use tierdiff_oracle::compare::{Difference, Verdict, compare};
use tierdiff_oracle::engine::{Engine, Spec};
use tierdiff_oracle::finding::Finding;
use tierdiff_oracle::interrupt;
use tierdiff_oracle::known::Known;
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::{Budget, Ending, Setup, Twist};
use tierdiff_oracle::store::Store;
use tierdiff_oracle::summary::Summary;
use tierdiff_oracle::triage::Triage;
use yields::Yields;

const TICK: Duration = Duration::from_secs(1);
/// How many points a run's timeline has at most.
const TIMELINE_POINTS: usize = 240;
/// The share of programs that are mutants of the corpus. It is small, since a mutant mostly repeats its parent.
const CORPUS_SHARE: f64 = 0.1;
/// The share that are mutants of the user's seeds, where there are any.
const SEED_SHARE: f64 = 0.4;
/// One program in this many is a stored input, until each has run. They find a new fault no sooner than fresh ones.
const REPLAY_PERIOD: u64 = 4;
/// A mutant of a seed may well not end.
const SEED_BUDGET: Budget = Budget { milliseconds: 1000, fuel: Some(100_000) };

/// One run of the fuzzer, from its engine to its findings.
pub struct Campaign<'a> {
    pub engine: &'a dyn Engine,
    pub spec: &'a Spec,
    pub triage: &'a Triage<'a>,
    pub store: &'a Store,
    pub known: &'a Known,
    pub plan: Plan,
    pub seed: u64,
    /// Which part this is, counted from 0, and of how many.
    pub shard: (u64, u64),
    pub time: Option<Duration>,
    pub programs: Option<u64>,
    pub corpus: Option<PathBuf>,
    pub seeds: Option<PathBuf>,
    /// Stop at the first finding.
    pub fail_fast: bool,
}

/// What a campaign tells its user while it runs.
pub trait Watcher: Sync {
    fn progress(&self, summary: &Summary);
    fn found(&self, finding: &Finding);
    fn warn(&self, message: &str);
}

struct State {
    dialect: Dialect,
    corpus: Option<Corpus>,
    seeds: Seeds,
    yields: Mutex<Yields>,
    culprits: Mutex<Culprits>,
    summary: Mutex<Summary>,
    next: AtomicU64,
    stop: AtomicBool,
    start: Instant,
}

impl State {
    fn yields(&self) -> MutexGuard<'_, Yields> {
        self.yields.lock().expect("no thread panics here")
    }

    fn culprits(&self) -> MutexGuard<'_, Culprits> {
        self.culprits.lock().expect("no thread panics here")
    }

    fn summary(&self) -> MutexGuard<'_, Summary> {
        self.summary.lock().expect("no thread panics here")
    }
}

impl Campaign<'_> {
    /// Searches on every thread of rayon's pool until the time or the programs run out.
    pub fn run(&self, watcher: &dyn Watcher) -> Result<Summary> {
        let state = State {
            dialect: dialect_of(self.engine, self.spec)?,
            corpus: self.corpus.as_deref().map(Corpus::open).transpose()?,
            seeds: self.seeds.as_deref().map(|folder| Seeds::read(folder, watcher)).transpose()?.unwrap_or_default(),
            summary: Mutex::new(Summary::new(self.engine.info().identity.clone(), Some(self.seed))),
            yields: Mutex::new(Yields::new()),
            culprits: Mutex::default(),
            next: AtomicU64::new(0),
            stop: AtomicBool::new(false),
            start: Instant::now(),
        };
        for (pending, difference) in self.store.pending(self.spec)? {
            // One whose blame is in doubt is held under the same name, and stays so until the run ends.
            self.triage.record(&difference, self.store)?.inspect(|finding| watcher.found(finding));
            if !self.triage.is_holding(&difference) {
                pending.release()?;
            }
        }
        let name = format!("{:016x}", rand::random::<u64>());
        let (done, results) = mpsc::channel();
        let results = std::thread::scope(|scope| {
            let search = || self.search(&state, watcher).inspect_err(|_| state.stop.store(true, Ordering::Relaxed));
            scope.spawn(move || done.send(rayon::broadcast(|_| search())));
            loop {
                match results.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) => {}
                    finished => break finished,
                }
                let summary = self.snapshot(&state);
                watcher.progress(&summary);
                // Written as it goes, so that even a killed run leaves its counts. The last write reports any error.
                let _ = self.store.write_run(&name, &summary);
            }
        })?;
        let decided = self.triage.finish(self.store);
        results.into_iter().collect::<Result<()>>()?;
        decided?.iter().for_each(|finding| watcher.found(finding));
        if let Some(corpus) = &state.corpus {
            corpus.write_yields(&state.yields().table())?;
        }
        let summary = self.snapshot(&state);
        self.store.write_run(&name, &summary)?;
        Ok(summary)
    }

    fn snapshot(&self, state: &State) -> Summary {
        let mut summary = state.summary();
        let (seconds, programs) = (state.start.elapsed().as_secs_f64(), summary.programs);
        if summary.timeline.len() >= TIMELINE_POINTS {
            summary.timeline = summary.timeline.iter().copied().step_by(2).collect();
        }
        let gap = (seconds / TIMELINE_POINTS as f64).max(0.9);
        if summary.timeline.last().is_none_or(|last| seconds - last.0 >= gap) {
            summary.timeline.push((seconds, programs));
        }
        let mut findings = self.triage.entries();
        self.known.mark(&mut findings);
        Summary { seconds, findings, ..summary.clone() }
    }

    fn search(&self, state: &State, watcher: &dyn Watcher) -> Result<()> {
        loop {
            let turn = state.next.fetch_add(1, Ordering::Relaxed);
            // Shards share one sequence of programs, so together they do what one run would.
            let index = turn * self.shard.1 + self.shard.0;
            if self.programs.is_some_and(|programs| index >= programs) || self.is_over(state) {
                return Ok(());
            }
            self.try_program(state, turn, index, watcher)?;
        }
    }

    fn try_program(&self, state: &State, turn: u64, index: u64, watcher: &dyn Watcher) -> Result<()> {
        let mut rng = rng_for(self.seed, index);
        let (program, origin) = choose(state, turn, &mut rng);
        let generated = origin.as_ref().map(|origin| &origin.program);
        let mut setups = self.plan.setups(index, generated.map_or(Focus::Functions, Generated::focus), &mut rng);
        if origin.is_none() {
            setups.iter_mut().for_each(|setup| setup.budget = SEED_BUDGET);
        }
        let mut comparison = compare(self.engine, &program, &setups)?;
        state.summary().count(&comparison);
        if matches!(comparison.verdict, Verdict::Consistent)
            && let Some(sweep) = self.plan.sweep(self.engine, &program, &setups, &mut rng)?
        {
            comparison.verdict = compare(self.engine, &program, &sweep)?.verdict;
        }
        let is_valid =
            comparison.ending == Ending::Completed && !matches!(comparison.verdict, Verdict::Inconclusive(..));
        let has_paid = match (comparison.verdict, &state.corpus, &origin) {
            (Verdict::Different(difference), _, _) => {
                state.stop.fetch_or(self.fail_fast, Ordering::Relaxed);
                let difference = self.in_workers(&difference)?.unwrap_or(difference);
                self.record(state, &difference, generated, watcher)?
            }
            (Verdict::Consistent, corpus, Some(origin)) => {
                self.tally(state, &origin.program, false);
                corpus.as_ref().map_or(Ok(false), |corpus| corpus.offer(&origin.input, &comparison.features))?
            }
            _ => false,
        };
        if let Some(program) = generated.filter(|_| state.corpus.is_some()) {
            state.yields().count(&program.rules(), is_valid, has_paid);
        }
        Ok(())
    }

    /// The same program's difference in workers, if it had processes of its own and does not need them.
    /// A reduction would start two for each of its hundreds of tries.
    fn in_workers(&self, difference: &Difference) -> Result<Option<Box<Difference>>> {
        if !difference.failing.twists.contains(&Twist::OwnProcess) {
            return Ok(None);
        }
        let shared = |setup: &Setup| setup.with(|setup| setup.twists.retain(|&twist| twist != Twist::OwnProcess));
        let setups = [&difference.base, &difference.failing].map(shared);
        Ok(match compare(self.engine, &difference.program, &setups)?.verdict {
            Verdict::Different(found) if found.kind == difference.kind => Some(found),
            _ => None,
        })
    }

    /// Records each drill that differs alone, so that a common bug hides no rare one, or else the whole program.
    /// Returns whether that gave a new finding.
    fn record(
        &self,
        state: &State,
        whole: &Difference,
        generated: Option<&Generated>,
        watcher: &dyn Watcher,
    ) -> Result<bool> {
        let record = |difference: &Difference| -> Result<bool> {
            Ok(self.triage.record(difference, self.store)?.inspect(|finding| watcher.found(finding)).is_some())
        };
        let (setups, mut is_new) = ([whole.base.clone(), whole.failing.clone()], None);
        for drill in generated.into_iter().flat_map(Generated::drills) {
            if is_new.is_some() && self.is_over(state) {
                break;
            }
            let verdict = compare(self.engine, &Program::script(drill.source()), &setups)?.verdict;
            self.tally(state, &drill, matches!(verdict, Verdict::Different(_)));
            if let Verdict::Different(difference) = verdict {
                is_new = is_new.max(Some(record(&difference)?));
            }
        }
        if let Some(program) = generated.filter(|program| program.drills().len() == 0) {
            self.tally(state, program, true);
        }
        is_new.map_or_else(|| record(whole), Ok)
    }

    /// In t8, blame tells bugs apart at once, so no rule needs a rest.
    fn tally(&self, state: &State, program: &Generated, differs: bool) {
        if !self.engine.info().exact {
            state.culprits().count(program, differs);
        }
    }

    fn is_over(&self, state: &State) -> bool {
        let is_late = self.time.is_some_and(|time| state.start.elapsed() >= time);
        is_late || state.stop.load(Ordering::Relaxed) || interrupt::requested()
    }
}

/// What a generated program was made from.
struct Origin {
    input: Vec<u8>,
    program: Generated,
}

/// The next program: a mutant of a seed, a stored input, a mutant of one, or a fresh one.
fn choose(state: &State, turn: u64, rng: &mut impl rand::Rng) -> (Program, Option<Origin>) {
    let mut input = fresh_input(rng);
    if let Some(source) = rng.random_bool(SEED_SHARE).then(|| state.seeds.mutant(state.dialect.warm_up, rng)).flatten()
    {
        return (Program::script(source), None);
    }
    if let Some(corpus) = &state.corpus {
        if let Some(stored) = turn.is_multiple_of(REPLAY_PERIOD).then(|| corpus.next_stored()).flatten() {
            input = stored;
        } else if let Some((parent, donor)) =
            corpus.pick(rng).zip(corpus.pick(rng)).filter(|_| rng.random_bool(CORPUS_SHARE))
        {
            input = mutate(&parent, Some(&donor), &state.dialect, rng);
        }
    }
    let program = generate(&input, &state.dialect);
    let admitted = state.culprits().admit(program, rng);
    let Some(program) = admitted else { return choose(state, turn, rng) };
    input.truncate(program.bytes_used);
    (Program::script(program.source()), Some(Origin { input, program }))
}
