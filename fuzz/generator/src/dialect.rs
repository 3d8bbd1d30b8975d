//! What the engine under test has, and what may be compared in it.

use crate::grammar::{Caveat, GRAMMAR, Group};
use std::collections::BTreeSet;

/// The language that programs are written in. The default is the part of ES2022 that prints the same in every engine.
#[derive(Clone, Debug)]
pub struct Dialect {
    /// How many calls bring a function to the engine's top tier.
    pub warm_up: u32,
    /// Use what each engine may do in its own way, as long as all its tiers agree.
    pub one_engine: bool,
    /// Use `Math.sin` and its kin, which the standard lets even the tiers of one engine approximate differently.
    pub approximate: bool,
    /// Changing a built-in prototype costs the engine its process, so it is done seldom.
    pub costly_realm_changes: bool,
    /// The engine can be told to keep code after a failed guard, and to collect garbage often.
    pub has_twists: bool,
    pub drills: Drills,
    /// The probes that failed.
    pub missing: BTreeSet<&'static str>,
}

/// The share of programs that are a row of tiny functions, and how many of those each has.
#[derive(Clone, Copy, Debug)]
pub struct Drills {
    pub percent: u32,
    pub count: u32,
}

impl Drills {
    /// For an engine that starts a program at once.
    pub const SHORT: Drills = Drills { percent: 35, count: 5 };
    /// For one in which a new realm costs more than many compilations.
    pub const LONG: Drills = Drills { percent: 25, count: 40 };
}

impl Default for Dialect {
    fn default() -> Dialect {
        let missing = Dialect::probes().into_iter().filter(|probe| probe.ends_with("// recent")).collect();
        Dialect {
            warm_up: 5,
            one_engine: false,
            approximate: false,
            costly_realm_changes: false,
            has_twists: true,
            drills: Drills::SHORT,
            missing,
        }
    }
}

impl Dialect {
    /// One small program for each optional feature. Those that throw in an engine belong in [`Dialect::missing`].
    pub fn probes() -> BTreeSet<&'static str> {
        let of_groups = GRAMMAR.groups.iter().map(|group| group.probe);
        of_groups.chain(GRAMMAR.rules.iter().map(|rule| rule.probe)).flatten().collect()
    }

    pub(crate) fn has(&self, probe: Option<&str>) -> bool {
        probe.is_none_or(|probe| !self.missing.contains(probe))
    }

    /// Whether programs that use `group` cost the engine its process.
    pub(crate) fn is_costly(&self, group: &Group) -> bool {
        self.costly_realm_changes && matches!(group.caveat, Some(Caveat::RealmWide))
    }

    /// The share of programs that use `group`, unless it is costly.
    pub(crate) fn percent(&self, group: &Group) -> u32 {
        match group.caveat {
            _ if !self.has(group.probe) => 0,
            Some(Caveat::Approximate) if !self.approximate => 0,
            Some(Caveat::OneEngine) if !self.one_engine => 0,
            Some(Caveat::Twisted) if !self.has_twists => group.percent / 3,
            _ => group.percent,
        }
    }
}
