//! The one value that decides how a VM behaves.

use crate::{Fault, Mode, Rule, Tier};
use serde::{Deserialize, Serialize};

/// How to run a program. The same program and config give the same run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    /// Inline caches and the fast paths of built-ins; off in `reference` mode.
    pub fast_paths: bool,
    /// Preparse inner functions and compile them at their first call.
    pub lazy: bool,
    pub thresholds: Thresholds,
    /// Enter compiled code from a running loop.
    pub osr: bool,
    /// Run Turbofan's passes on another thread. Ignored when `deterministic`.
    pub background: bool,
    pub deopt_stress: DeoptStress,
    /// Rules that may not fire; their generic forms are used.
    pub disabled: Vec<Rule>,
    pub rewrite_limit: Option<RewriteLimit>,
    /// Make compiled code check each type that the typer claimed; a failure is [`crate::Ending::Assertion`].
    pub assert_types: bool,
    /// Run the graph verifier after every pass; a failure is [`crate::Ending::Assertion`].
    pub verify: bool,
    /// Leave Maglev's allocator only a few registers, to provoke spills.
    pub few_registers: bool,
    /// Go on using code after one of its guards has failed, so that its other guards are put to the test too.
    pub keep_code: bool,
    /// Run the program again in the interpreter, and compare its frames with those that deopts rebuilt. A difference
    /// that the program's result does not show is [`crate::Ending::Assertion`].
    pub check_frames: bool,
    /// Collect garbage at every tick but for the next `gc_stress_gap` after each collection.
    pub gc_stress: bool,
    pub gc_stress_gap: u64,
    pub faults: Vec<Fault>,
    pub limits: Limits,
    /// Seeds `Math.random` when `deterministic`, and every schedule.
    pub seed: u64,
    /// Pin the clock, randomness and time zone, and keep weak references strong.
    pub deterministic: bool,
    /// Functions whose names start with this stay in the interpreter, and so never count as compiled.
    pub helper_prefix: Option<String>,
    /// Accept V8's `%Name(…)` syntax.
    pub natives: bool,
    pub trace: Trace,
}

/// How hot a function must be for each compiler; `None` turns the compiler off and 0 compiles before the first call.
///
/// A loop iteration adds one to a function's heat and a call adds [`Thresholds::CALL_HEAT`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thresholds {
    pub sparkplug: Option<u32>,
    pub maglev: Option<u32>,
    pub turboprop: Option<u32>,
    pub turbofan: Option<u32>,
}

impl Thresholds {
    /// The heat that one call adds.
    pub const CALL_HEAT: u32 = 3;
    /// The threshold of the modes that force one optimising tier: four calls, or a dozen iterations.
    pub const FORCED: u32 = 4 * Self::CALL_HEAT + 1;

    /// The heat at which a function moves to `tier`, if it ever does.
    pub fn of(&self, tier: Tier) -> Option<u32> {
        match tier {
            Tier::Ignition => Some(0),
            Tier::Sparkplug => self.sparkplug,
            Tier::Maglev => self.maglev,
            Tier::Turboprop => self.turboprop,
            Tier::Turbofan => self.turbofan,
        }
        .filter(|_| tier.is_available())
    }
}

/// Which guards fail on purpose. Guards are numbered from 1 in the order in which they execute.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeoptStress {
    #[default]
    Off,
    /// Every nth guard.
    Every(u64),
    /// Gaps drawn from [`Config::seed`], growing slowly so that a long run still finishes.
    Seeded,
    /// Exactly these, ascending. [`crate::Report::stress_points`] replays a seeded run.
    At(Vec<u64>),
}

/// Lets `rule` fire only `count` times in the run, and records the last time in [`crate::Report::last_rewrite`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RewriteLimit {
    pub rule: Rule,
    pub count: u64,
}

/// Budgets for one run. Spending one ends it with [`crate::Ending::Limit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Function entries and loop back edges, counted alike in every tier.
    pub fuel: Option<u64>,
    /// Steps inside built-ins, regular expressions included.
    pub work: Option<u64>,
    /// Live heap, at most [`Limits::MAX_HEAP_BYTES`].
    pub heap_bytes: usize,
    /// Captured output.
    pub output_bytes: usize,
    /// Wall-clock time, looked at every few thousand ticks.
    pub milliseconds: Option<u64>,
}

impl Limits {
    /// The most that the live heap can hold.
    pub const MAX_HEAP_BYTES: usize = 1536 << 20;
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { fuel: None, work: None, heap_bytes: Self::MAX_HEAP_BYTES, output_bytes: 64 << 20, milliseconds: None }
    }
}

/// What to print while running, after V8's flags of the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    pub bytecode: bool,
    pub graph: bool,
    pub code: bool,
    pub opt: bool,
    pub deopt: bool,
    pub turbo: bool,
    /// Keep each compilation and deopt in [`crate::Report::events`].
    pub record: bool,
}

impl Default for Config {
    fn default() -> Config {
        Config::new(Mode::Tiered)
    }
}

impl Config {
    /// The thresholds and stress that `mode` stands for.
    pub fn new(mode: Mode) -> Config {
        let none = Thresholds::default();
        let forced = Some(Thresholds::FORCED);
        let thresholds = match mode {
            Mode::Reference | Mode::Interpreter => none,
            Mode::Baseline => Thresholds { sparkplug: Some(0), ..none },
            Mode::Maglev | Mode::MaglevDeopt => Thresholds { maglev: forced, ..none },
            Mode::Turboprop => Thresholds { turboprop: forced, ..none },
            Mode::Turbofan | Mode::TurbofanDeopt => Thresholds { turbofan: forced, ..none },
            Mode::MaglevEager => Thresholds { maglev: Some(0), ..none },
            Mode::TurbofanEager => Thresholds { turbofan: Some(0), ..none },
            Mode::Tiered => Thresholds { sparkplug: Some(0x40), maglev: Some(0x400), turbofan: Some(0x8000), ..none },
        };
        let stressed = matches!(mode, Mode::MaglevDeopt | Mode::TurbofanDeopt);
        Config {
            fast_paths: mode != Mode::Reference,
            lazy: mode != Mode::Reference,
            thresholds,
            osr: true,
            background: mode == Mode::Tiered,
            deopt_stress: if stressed { DeoptStress::Seeded } else { DeoptStress::Off },
            disabled: Vec::new(),
            rewrite_limit: None,
            assert_types: false,
            verify: cfg!(debug_assertions),
            few_registers: false,
            keep_code: false,
            check_frames: false,
            gc_stress: false,
            gc_stress_gap: 0,
            faults: Vec::new(),
            limits: Limits::default(),
            seed: 0,
            deterministic: false,
            helper_prefix: None,
            natives: false,
            trace: Trace::default(),
        }
    }
}
