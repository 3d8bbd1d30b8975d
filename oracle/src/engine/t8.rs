//! The built-in engine, run in worker processes so that its crashes are findings.

use super::pool::{Pool, Worker};
use super::process::{MAX_OUTPUT_BYTES, Stop};
use super::{CommandLine, Engine, Identity, Info, ModeInfo, Suite, Word};
use crate::program::{HELPER_PREFIX, Loading, Program};
use crate::run::{Ending, Insight, Observation, Proof, Run, Setup, Twist, Way};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::time::{Duration, Instant};
use t8_config::{Config, DeoptStress, Fault, Limit, Mode, Report, RewriteLimit, Rule, Thresholds, Tier};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The argument that makes `tierdiff` a worker.
pub const WORKER_COMMAND: &str = "worker";
/// The engine watches its own clock; a worker is killed only when it has stopped doing so.
const PATIENCE: Duration = Duration::from_millis(500);
/// What a generated program may spend inside built-ins, and on its heap.
const SCRIPT_WORK: u64 = 100_000_000;
/// How many thresholds a tier may have above that of the one below it, under [`Twist::EarlyTiers`].
const EARLY_HEATS: u64 = 24;
/// The least gap between two collections under [`Twist::FrequentGc`].
const GC_GAP: u64 = 24;
const SCRIPT_HEAP_BYTES: usize = 128 << 20;

/// One line to a worker. It answers on one line, with an [`Answer`] for each config.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// `None` repeats the last program, which is already parsed.
    pub program: Option<Program>,
    pub configs: Vec<Config>,
}

/// A report, or a syntax error as it is shown to a user.
pub type Answer = Result<Report, String>;

/// t8 in worker processes.
pub struct T8 {
    info: Info,
    faults: Vec<Fault>,
    /// The command that starts a worker.
    worker: Vec<String>,
    pool: Pool,
}

impl T8 {
    /// `tierdiff` is the program that serves as a worker.
    pub fn new(faults: Vec<Fault>, wanted: &[Mode], tierdiff: &Path) -> T8 {
        let (modes, missing): (Vec<_>, Vec<_>) =
            super::in_order(wanted).into_iter().partition(|mode| mode.tier().is_available());
        let describe =
            |mode: Mode| ModeInfo { mode, tier: mode.tier().name().to_owned(), about: mode.about().to_owned() };
        let info = Info {
            identity: Identity { name: "t8".to_owned(), version: env!("CARGO_PKG_VERSION").to_owned() },
            suite: Suite::Corpus,
            modes: modes.into_iter().map(describe).collect(),
            missing: missing
                .into_iter()
                .map(|mode| (mode, "t8 makes machine code for x86-64 Linux only".to_owned()))
                .collect(),
            warm_up: 5,
            exact: true,
            workers_differ: false,
        };
        let worker = vec![tierdiff.to_string_lossy().into_owned(), WORKER_COMMAND.to_owned()];
        T8 { info, faults, worker, pool: Pool::default() }
    }

    /// A run that keeps each compilation and deopt in [`Insight::events`].
    pub fn record(&self, program: &Program, setup: &Setup) -> Result<Run> {
        let mut config = self.config(program, setup)?;
        config.trace.record = true;
        self.ask_one(program, setup, config, Way::Quick)
    }

    fn ask_one(&self, program: &Program, setup: &Setup, config: Config, way: Way) -> Result<Run> {
        let runs = self.ask(program, std::slice::from_ref(setup), vec![config], way)?;
        Ok(runs.map_or_else(Run::ended, |mut runs| runs.remove(0)))
    }

    /// A run for each setup, all within the first one's time, or else how the worker ended.
    fn ask(
        &self,
        program: &Program,
        setups: &[Setup],
        configs: Vec<Config>,
        way: Way,
    ) -> Result<Result<Vec<Run>, Ending>> {
        let mut worker = if way == Way::Fresh { Worker::start(&self.worker)? } else { self.pool.take(&self.worker)? };
        let origin = program.origin.as_ref().map_or(&[][..], |path| path.as_os_str().as_encoded_bytes());
        let hash = Some(xxh3_64_with_seed(program.source.as_bytes(), xxh3_64(origin) ^ program.loading as u64));
        let is_new = std::mem::replace(&mut worker.holds, hash) != hash || program.loading == Loading::Module;
        let mut line = serde_json::to_vec(&Request { program: is_new.then(|| program.clone()), configs })?;
        line.push(b'\n');
        let start = Instant::now();
        let time = setups.first().map_or(PATIENCE, |setup| setup.budget.time().saturating_add(PATIENCE));
        let stop = worker.process.exchange(&line, time, |answer| answer.ends_with(b"\n"))?;
        if stop != Stop::Answered {
            return Ok(Err(worker.process.failure(&stop)));
        }
        let answers = serde_json::from_slice(&worker.process.stdout).context("t8's worker gave a garbled answer")?;
        if way != Way::Fresh {
            self.pool.put_back(worker);
        }
        Ok(Ok(to_runs(answers, setups, start.elapsed())))
    }

    /// What t8 is told, for a run under each of `setups`.
    pub fn configs(&self, program: &Program, setups: &[Setup]) -> Result<Vec<Config>> {
        setups.iter().map(|setup| self.config(program, setup)).collect()
    }

    fn config(&self, program: &Program, setup: &Setup) -> Result<Config> {
        let rule = |name: &String| name.parse::<Rule>().map_err(anyhow::Error::msg);
        let mut config = Config::new(setup.mode);
        config.deterministic = true;
        config.seed = setup.seed;
        config.faults.clone_from(&self.faults);
        config.helper_prefix = program.has_helpers().then(|| HELPER_PREFIX.to_owned());
        config.disabled = setup.off.iter().map(rule).collect::<Result<_>>()?;
        if let Some((name, count)) = &setup.rewrite_limit {
            config.rewrite_limit = Some(RewriteLimit { rule: rule(name)?, count: *count });
        }
        if let Some(guards) = &setup.deopt_at {
            config.deopt_stress = DeoptStress::At(guards.clone());
        }
        config.assert_types = setup.twists.contains(&Twist::AssertTypes);
        config.verify |= config.assert_types;
        config.few_registers = setup.twists.contains(&Twist::FewRegisters);
        config.keep_code = setup.twists.contains(&Twist::KeepCode);
        config.check_frames = setup.twists.contains(&Twist::CheckFrames);
        config.gc_stress = setup.twists.contains(&Twist::GcStress);
        if setup.twists.contains(&Twist::FrequentGc) && !config.gc_stress {
            (config.gc_stress, config.gc_stress_gap) = (true, GC_GAP + setup.seed % GC_GAP);
        }
        if setup.twists.contains(&Twist::EarlyTiers) {
            let Thresholds { sparkplug, maglev, turboprop, turbofan } = &mut config.thresholds;
            let (mut heat, mut digits) = (0, setup.seed);
            for threshold in [sparkplug, maglev, turboprop, turbofan].into_iter().flatten() {
                (heat, digits) = (heat + 1 + (digits % EARLY_HEATS) as u32, digits / EARLY_HEATS);
                *threshold = heat;
            }
        }
        config.natives = program.loading != Loading::Script;
        if !setup.twists.contains(&Twist::Unmetered) {
            (config.limits.fuel, config.limits.milliseconds) = (setup.budget.fuel, Some(setup.budget.milliseconds));
        }
        // Escaping may double it on its way here.
        config.limits.output_bytes = MAX_OUTPUT_BYTES / 4;
        if program.loading == Loading::Script {
            config.limits.heap_bytes = SCRIPT_HEAP_BYTES;
            config.limits.work = setup.budget.fuel.map(|_| SCRIPT_WORK);
        }
        Ok(config)
    }
}

impl Engine for T8 {
    fn info(&self) -> &Info {
        &self.info
    }

    fn run(&self, program: &Program, setup: &Setup, way: Way) -> Result<Run> {
        self.ask_one(program, setup, self.config(program, setup)?, way)
    }

    fn run_together(&self, program: &Program, setups: &[Setup]) -> Result<Vec<Run>> {
        let crash = match self.ask(program, setups, self.configs(program, setups)?, Way::Quick)? {
            Err(crash @ Ending::Crashed { .. }) => crash,
            answered => return Ok(answered.unwrap_or_default()),
        };
        let mut runs: Vec<_> =
            setups.iter().map(|setup| self.run(program, setup, Way::Quick)).collect::<Result<_>>()?;
        // A crash that does not come back is a finding too, although its mode is then only a guess.
        if !runs.iter().any(|run| matches!(run.seen.ending, Ending::Crashed { .. })) && runs.pop().is_some() {
            runs.push(Run::ended(crash));
        }
        Ok(runs)
    }

    fn switches(&self, mode: Mode) -> Vec<String> {
        Rule::ALL.iter().filter(|_| super::is_compiled(mode)).map(|rule| rule.name().to_owned()).collect()
    }

    fn command(&self, _: &Program, setup: &Setup) -> CommandLine {
        let tierdiff = std::env::args().next().unwrap_or_else(|| self.worker[0].clone());
        let mut words = vec![tierdiff, "run".to_owned(), format!("--mode={}", setup.mode)];
        words.extend(self.faults.iter().map(|fault| format!("--plant={}", fault.name())));
        words.extend(setup.twists.iter().map(|twist| format!("--twist={}", twist.name())));
        words.extend(setup.off.iter().map(|rule| format!("--off={rule}")));
        words.extend(setup.deopt_at.iter().flatten().map(|guard| format!("--deopt-at={guard}")));
        words.extend((setup.seed != 0).then(|| format!("--seed={}", setup.seed)));
        CommandLine::new(words, [Word::Program])
    }
}

/// What the oracle makes of the answers to a request, which took `elapsed` in all.
pub fn to_runs(answers: Vec<Answer>, setups: &[Setup], elapsed: Duration) -> Vec<Run> {
    answers.into_iter().zip(setups).map(|(answer, setup)| to_run(answer, setup.mode, elapsed)).collect()
}

fn to_run(answer: Answer, mode: Mode, elapsed: Duration) -> Run {
    use t8_config::Ending as Ended;
    let report = match answer {
        Ok(report) => report,
        Err(message) => return Run::ended(Ending::SyntaxError(message)),
    };
    let counted = |tier: &Tier| if mode == Mode::Tiered { *tier != Tier::Ignition } else { *tier == mode.tier() };
    let counts: Vec<_> = Tier::ALL.into_iter().filter(counted).map(|tier| report.tier(tier)).collect();
    let proof = Proof {
        ran: Some(u64::from(!super::is_compiled(mode) || counts.iter().any(|tier| tier.ran))),
        compilations: Some(counts.iter().map(|tier| tier.compilations).sum()),
        deopts: Some(counts.iter().map(|tier| tier.deopts).sum()),
    };
    let ending = match report.ending {
        Ended::Completed | Ended::Quit(0) => Ending::Completed,
        Ended::Threw(error) => Ending::Threw(error),
        Ended::Quit(status) => Ending::Exited(status),
        Ended::Limit(Limit::Fuel | Limit::Time | Limit::Output) => Ending::Endless,
        Ended::Limit(Limit::Work | Limit::Heap) => Ending::Exhausted,
        Ended::Assertion { rule, message } => Ending::Assertion { rule: rule.map(String::from), message },
    };
    let insight = Insight {
        fuel: Some(report.fuel_used),
        rewrites: report.rewrites,
        deopts: report.deopts,
        last_rewrite: report.last_rewrite,
        events: report.events,
        guards: report.guards,
        stress_points: report.stress_points,
        features: report.features,
    };
    let seen = Observation { output: report.output, ending, digest: Some(report.digest) };
    Run { seen, proof, overflowed: report.stack_overflowed, elapsed, insight }
}
