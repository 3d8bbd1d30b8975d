//! Fits a campaign to its engine: the language of its programs, and the modes that each is run in.

use anyhow::Result;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use tierdiff_generator::{Dialect, Drills, Focus};
use tierdiff_oracle::engine::{Engine, Info, MAIN_MODES, Spec, is_compiled};
use tierdiff_oracle::program::Program;
use tierdiff_oracle::run::{Budget, Setup, Twist, Way};
use tierdiff_oracle::{Mode, Rule};

/// A share of the programs with each [`Focus`].
type Shares = [f64; 3];

const EXTRA_MODE_SHARE: f64 = 0.05;
/// Among t8's extra modes, only `tiered` moves code from one optimiser to another.
const TIERED_WEIGHT: u32 = 5;
/// Inline caches are the interpreter's too, so only `reference` shows their mistakes. It compiles nothing, and is cheap.
const REFERENCE_SHARE: Shares = [0.1, 0.4, 0.0];
/// Each of t8's twists, how often it is used, and the modes that it is for.
const TWISTS: [(Twist, Shares, &[Mode]); 12] = [
    (Twist::KeepCode, [0.8, 0.9, 0.9], &[Mode::Maglev, Mode::Turbofan]),
    (Twist::KeepCode, [0.4, 0.6, 0.6], &[Mode::MaglevDeopt, Mode::TurbofanDeopt]),
    (Twist::EarlyTiers, [1.0; 3], &[Mode::Tiered]),
    (Twist::EarlyTiers, [0.1; 3], &[Mode::MaglevDeopt, Mode::TurbofanDeopt]),
    (Twist::FewRegisters, [0.25; 3], &[Mode::Maglev, Mode::MaglevDeopt]),
    (Twist::AssertTypes, [0.12, 0.3, 0.0], &[Mode::Turbofan, Mode::TurbofanDeopt]),
    (Twist::CheckFrames, [0.2, 0.1, 0.0], &[Mode::MaglevDeopt]),
    (Twist::CheckFrames, [0.2, 0.1, 0.0], &[Mode::TurbofanDeopt]),
    (Twist::Unmetered, [0.02; 3], &[Mode::Turbofan]),
    (Twist::FrequentGc, [0.005, 0.0, 0.5], &[Mode::Baseline]),
    (Twist::FrequentGc, [0.01, 0.0, 0.5], &[Mode::Maglev, Mode::TurbofanDeopt]),
    (Twist::GcStress, [0.0001; 3], &[Mode::Baseline, Mode::Maglev, Mode::Turbofan]),
];
/// The share of programs that get a process of their own, in an engine whose workers compile differently.
const OWN_PROCESS_SHARE: f64 = 0.04;
/// The share of t8's programs that get a deopt sweep, and how many guards in a row it fails.
const SWEEP_SHARE: f64 = 0.002;
const SWEEP_GUARDS: u64 = 48;
/// The share of t8's programs that are compiled without some rules, whose work would hide what later ones do.
const FEWER_RULES_SHARE: f64 = 0.1;
const RULE_OFF_SHARE: f64 = 0.15;
/// A wrong result makes a better report than a failed assertion, so assertions wait for this many programs.
const PROGRAMS_BEFORE_ASSERTIONS: u64 = 300;

/// The modes of a campaign.
pub struct Plan {
    /// Compared on every program. The first is believed.
    pub always: Vec<Mode>,
    /// One of these is added to a share of the programs.
    pub sometimes: Vec<Mode>,
    exact: bool,
    workers_differ: bool,
}

impl Plan {
    /// `chosen` modes are compared exactly; without any, the engine's main modes and now and then another.
    pub fn new(info: &Info, chosen: &[Mode]) -> Plan {
        let (always, rest) = info
            .compared(chosen)
            .into_iter()
            .partition(|mode| !chosen.is_empty() || *mode == info.base() || MAIN_MODES.contains(mode));
        Plan { always, sometimes: rest, exact: info.exact, workers_differ: info.workers_differ }
    }

    /// How to run program number `index`.
    pub fn setups(&self, index: u64, focus: Focus, rng: &mut impl Rng) -> Vec<Setup> {
        // An outside engine's schedule is a flag, which a long-lived worker cannot change.
        let seed = if self.exact { rng.random_range(0..1_000_000) } else { 0 };
        let weight = |mode: &Mode| if self.exact && *mode == Mode::Tiered { TIERED_WEIGHT } else { 1 };
        let extra = self.sometimes.choose_weighted(rng, weight).ok().filter(|_| rng.random_bool(EXTRA_MODE_SHARE));
        let reference = self.sometimes.iter().find(|&&mode| self.exact && mode == Mode::Reference);
        let extra = extra.or(reference.filter(|_| rng.random_bool(REFERENCE_SHARE[focus as usize])));
        let mut setups: Vec<Setup> =
            self.always.iter().chain(extra).map(|&mode| Setup::new(mode, seed, Budget::GENERATED)).collect();
        for (twist, shares, modes) in TWISTS {
            if self.exact
                && rng.random_bool(shares[focus as usize])
                && (!matches!(twist, Twist::AssertTypes | Twist::CheckFrames) || index >= PROGRAMS_BEFORE_ASSERTIONS)
            {
                setups
                    .iter_mut()
                    .filter(|setup| modes.contains(&setup.mode))
                    .for_each(|setup| setup.twists.push(twist));
            }
        }
        if self.exact && rng.random_bool(FEWER_RULES_SHARE) {
            let rules = Rule::ALL.iter().filter(|_| rng.random_bool(RULE_OFF_SHARE));
            let off: Vec<String> = rules.map(|rule| rule.name().to_owned()).collect();
            setups.iter_mut().filter(|setup| is_compiled(setup.mode)).for_each(|setup| setup.off.clone_from(&off));
        }
        if self.workers_differ && rng.random_bool(OWN_PROCESS_SHARE) {
            setups.iter_mut().for_each(|setup| setup.twists.push(Twist::OwnProcess));
        }
        setups
    }

    /// Now and then, the base and one run for each of a row of guards, in which that guard alone fails.
    pub fn sweep(
        &self,
        engine: &dyn Engine,
        program: &Program,
        setups: &[Setup],
        rng: &mut impl Rng,
    ) -> Result<Option<Vec<Setup>>> {
        let stressed: Vec<&Setup> = setups.iter().filter(|setup| setup.is_stressed()).collect();
        let Some(setup) = stressed.choose(rng).filter(|_| self.exact && rng.random_bool(SWEEP_SHARE)) else {
            return Ok(None);
        };
        let at = |guards: Vec<u64>| setup.with(|setup| setup.deopt_at = Some(guards));
        let guards = engine.run(program, &at(Vec::new()), Way::Quick)?.insight.guards;
        let first = rng.random_range(0..=guards.saturating_sub(SWEEP_GUARDS)) + 1;
        let swept = (first..=guards).take(SWEEP_GUARDS as usize).map(|guard| at(vec![guard]));
        Ok(Some([setups[0].clone()].into_iter().chain(swept).collect()))
    }
}

/// Asks the engine, and the one that it is compared against, which features they have.
pub fn dialect_of(engine: &dyn Engine, spec: &Spec) -> Result<Dialect> {
    let info = engine.info();
    let probes: Vec<&str> = Dialect::probes().into_iter().collect();
    let attempt = |(index, probe)| format!("try {{ (0, eval)({probe:?}); $log({index}); }} catch (missing) {{}}\n");
    let attempts: String = probes.iter().enumerate().map(attempt).collect();
    let program = Program::script(format!("var $log = (s) => (this.print || console.log)(\"\" + s);\n{attempts}"));
    let mut missing = std::collections::BTreeSet::new();
    for mode in [info.base(), Mode::Interpreter] {
        let output = engine.run(&program, &Setup::new(mode, 0, Budget::GENERATED), Way::Quick)?.seen.output;
        let passed: Vec<usize> = output.lines().filter_map(|line| line.parse().ok()).collect();
        missing.extend((0..probes.len()).filter(|index| !passed.contains(index)).map(|index| probes[index]));
    }
    Ok(Dialect {
        warm_up: info.warm_up,
        one_engine: spec.against.is_none(),
        approximate: info.exact,
        costly_realm_changes: !info.exact,
        has_twists: info.exact,
        drills: if info.exact { Drills::SHORT } else { Drills::LONG },
        missing,
    })
}
