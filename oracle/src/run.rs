//! One run of one program: how it is set up, and what it showed.

use serde::{Deserialize, Serialize};
use std::time::Duration;
use t8_config::{Event, Mode, RewriteRecord, Rule};

/// Everything that decides how an engine runs a program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub mode: Mode,
    /// For the deopt schedule and `Math.random`.
    pub seed: u64,
    /// Optimisations switched off: t8's rules, or an outside engine's flags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub off: Vec<String>,
    /// Flags of the mode that are left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// The guards that fail on purpose, in place of the seeded schedule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deopt_at: Option<Vec<u64>>,
    /// A rule that fires only so many times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewrite_limit: Option<(String, u64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub twists: Vec<Twist>,
    pub budget: Budget,
}

/// A change that must not alter a result. An engine that lacks one ignores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Twist {
    AssertTypes,
    FewRegisters,
    GcStress,
    DeepStack,
    /// A new process, even where a worker could run it.
    OwnProcess,
    /// Even in a new process, a realm like a worker's.
    NewRealm,
    /// Each of the mode's tiers starts after a few calls or iterations, as many as the seed says.
    EarlyTiers,
    /// Each frame that a deopt rebuilds is compared with the interpreter's.
    CheckFrames,
    /// Garbage is collected every few dozen calls or iterations, as many as the seed says.
    FrequentGc,
    /// Code is compiled as in t8's shell, and counts neither fuel nor time. Only the end of its process stops it.
    Unmetered,
    /// Code stays in use after a guard has failed, and so meets every later surprise too.
    KeepCode,
}

/// How long one run may take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub milliseconds: u64,
    /// Function entries and loop iterations, where the engine counts them.
    pub fuel: Option<u64>,
}

impl Budget {
    /// Far more than a generated program needs.
    pub const GENERATED: Budget = Budget { milliseconds: 4000, fuel: Some(1_000_000) };

    /// A budget with no limit on fuel.
    pub fn of_time(time: Duration) -> Budget {
        Budget { milliseconds: time.as_millis().try_into().unwrap_or(u64::MAX), fuel: None }
    }

    /// Its limit on the clock.
    pub fn time(self) -> Duration {
        Duration::from_millis(self.milliseconds)
    }

    /// With both limits `factor` times as high.
    pub fn times(self, factor: u64) -> Budget {
        Budget { milliseconds: self.milliseconds.saturating_mul(factor), fuel: self.fuel.map(|fuel| fuel * factor) }
    }
}

impl Setup {
    /// A run with no twist and nothing switched off.
    pub fn new(mode: Mode, seed: u64, budget: Budget) -> Setup {
        let (off, without, twists) = Default::default();
        Setup { mode, seed, off, without, deopt_at: None, rewrite_limit: None, twists, budget }
    }

    /// A changed copy.
    pub fn with(&self, change: impl FnOnce(&mut Setup)) -> Setup {
        let mut setup = self.clone();
        change(&mut setup);
        setup
    }

    /// Whether guards are made to fail.
    pub fn is_stressed(&self) -> bool {
        matches!(self.mode, Mode::MaglevDeopt | Mode::TurbofanDeopt)
    }
}

/// Which process a run gets, and whether it must show which tiers ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// A long-lived worker, if the program can run in one.
    Quick,
    /// The same, with a [`Proof`] even if that takes a second run.
    Proven,
    /// A new process, started as the finding's report says.
    Fresh,
}

/// All that one run showed.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub seen: Observation,
    pub proof: Proof,
    /// Whether the stack is known to have overflowed.
    pub overflowed: bool,
    pub elapsed: Duration,
    pub insight: Insight,
}

/// What two runs must agree on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub output: String,
    pub ending: Ending,
    /// A hash of what the program left reachable from its globals.
    pub digest: Option<u64>,
}

/// How a run ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    #[default]
    Completed,
    Threw(String),
    Exited(i32),
    SyntaxError(String),
    /// Out of time, fuel or room for output.
    Endless,
    /// Out of memory, or of budget inside a built-in.
    Exhausted,
    Interrupted,
    Crashed {
        /// The failed assertion or the top frames, where the engine gave them.
        signature: Option<String>,
        log: String,
    },
    /// One of t8's own checks failed.
    Assertion {
        rule: Option<String>,
        message: String,
    },
}

/// What was seen of the mode's tier in the program's own functions. `None` is a count that the engine cannot give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub ran: Option<u64>,
    pub compilations: Option<u64>,
    pub deopts: Option<u64>,
}

impl Proof {
    /// Adds the counts of another run.
    pub fn add(&mut self, other: Proof) {
        let counts = [&mut self.ran, &mut self.compilations, &mut self.deopts];
        for (total, more) in counts.into_iter().zip([other.ran, other.compilations, other.deopts]) {
            *total = more.map(|more| total.unwrap_or(0) + more).or(*total);
        }
    }
}

/// What only t8 can tell of a run.
#[derive(Clone, Debug, Default)]
pub struct Insight {
    pub fuel: Option<u64>,
    /// How often each rule fired.
    pub rewrites: Vec<(Rule, u64)>,
    /// How often each reason for a deopt was taken.
    pub deopts: Vec<(t8_config::DeoptReason, u64)>,
    pub last_rewrite: Option<RewriteRecord>,
    /// Empty unless the run was recorded.
    pub events: Vec<Event>,
    pub guards: u64,
    pub stress_points: Vec<u64>,
    /// Hashes of what the compilers did.
    pub features: Vec<u32>,
}

impl Insight {
    /// How often the rule of this name fired, if it did.
    pub(crate) fn fired(&self, rule: &str) -> Option<u64> {
        self.rewrites.iter().find(|count| count.0.name() == rule).map(|count| count.1)
    }
}

impl Run {
    /// A run that showed nothing but its ending.
    pub fn ended(ending: Ending) -> Run {
        Run { seen: Observation { ending, ..Observation::default() }, ..Run::default() }
    }
}

impl Observation {
    /// The output and the ending as text. The digest is added only where nothing else tells it from `other`.
    pub fn describe(&self, other: &Observation) -> String {
        let mut text = self.output.clone();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        let ending = match &self.ending {
            Ending::Completed => None,
            Ending::Threw(error) => Some(format!("uncaught {error}")),
            Ending::Exited(status) => Some(format!("exit status {status}")),
            Ending::SyntaxError(message) => Some(message.clone()),
            Ending::Endless => Some("does not finish".to_owned()),
            Ending::Exhausted => Some("out of memory or budget".to_owned()),
            Ending::Interrupted => Some("interrupted".to_owned()),
            Ending::Crashed { log, .. } => Some(format!("crashed: {log}")),
            Ending::Assertion { message, .. } => Some(format!("assertion failed: {message}")),
        };
        text.extend(ending.map(|ending| format!("[{ending}]\n")));
        if (&self.output, &self.ending) == (&other.output, &other.ending) && self.digest != other.digest {
            text.extend(self.digest.map(|digest| format!("[state of the globals: {digest:016x}]\n")));
        }
        text
    }
}

impl Twist {
    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        [
            "assert-types",
            "few-registers",
            "gc-stress",
            "deep-stack",
            "own-process",
            "new-realm",
            "early-tiers",
            "check-frames",
            "frequent-gc",
            "unmetered",
            "keep-code",
        ][self as usize]
    }
}

impl std::str::FromStr for Twist {
    type Err = serde_json::Error;

    fn from_str(name: &str) -> Result<Twist, Self::Err> {
        serde_json::from_value(name.into())
    }
}
