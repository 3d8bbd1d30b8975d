//! Planted faults: mistakes that a compiler writer could make, switched on by name to measure the fuzzer.

use crate::{Pass, Rule, Tier};
use serde::{Deserialize, Serialize};

macro_rules! faults {
    ($($variant:ident $name:literal $tier:ident $rule:ident $about:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Fault { $(#[doc = $about] #[serde(rename = $name)] $variant,)* }

        impl Fault {
            pub const ALL: &[Fault] = &[$(Fault::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Fault::$variant => $name,)* }
            }

            /// The lowest tier that has the fault.
            pub fn tier(self) -> Tier {
                match self { $(Fault::$variant => Tier::$tier,)* }
            }

            /// The rule that the fault spoils.
            pub fn rule(self) -> Rule {
                match self { $(Fault::$variant => Rule::$rule,)* }
            }

            pub fn about(self) -> &'static str {
                match self { $(Fault::$variant => $about,)* }
            }
        }
    };
}

faults! {
    BaselineAddWraps "baseline-add-wraps" Sparkplug BaselineAdd "the Smi fast path of + has no overflow check";
}

impl Fault {
    pub fn pass(self) -> Pass {
        self.rule().pass()
    }
}

impl std::str::FromStr for Fault {
    type Err = String;

    fn from_str(name: &str) -> Result<Fault, String> {
        if !cfg!(feature = "faults") {
            return Err("this build has no planted faults; build it with the `faults` feature".to_owned());
        }
        let found = Fault::ALL.iter().copied().find(|fault| fault.name() == name);
        found.ok_or_else(|| format!("no planted fault is named `{name}`; `tierdiff faults` lists them"))
    }
}

/// The faults that are switched on. Without the `faults` feature every hook folds away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faults(u128);

impl Faults {
    pub fn new(faults: &[Fault]) -> Faults {
        Faults(faults.iter().fold(0, |bits, &fault| bits | 1 << fault as u32))
    }

    pub fn has(self, fault: Fault) -> bool {
        cfg!(feature = "faults") && self.0 >> fault as u32 & 1 == 1
    }
}
