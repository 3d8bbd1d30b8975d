//! Every optimisation by name. Each rule has a generic form to fall back to, so any set of them can be switched off.
//!
//! Rules are listed in pipeline order, which makes blame a bisection: switch off a suffix of the rules that fired,
//! and the first one whose return brings the failure back is at fault. A wrong type only shows once a later rule
//! trusts it, so ask [`crate::Config::assert_types`] first.

use serde::{Deserialize, Serialize};

macro_rules! rules {
    ($($pass:ident $pass_name:literal { $($rule:ident $name:literal,)* })*) => {
        /// A pass or stage of a compiler.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Pass { $(#[serde(rename = $pass_name)] $pass,)* }

        impl Pass {
            pub const ALL: &[Pass] = &[$(Pass::$pass,)*];

            pub fn name(self) -> &'static str {
                match self { $(Pass::$pass => $pass_name,)* }
            }
        }

        /// One kind of rewrite that a pass makes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "String", try_from = "String")]
        pub enum Rule { $($($rule,)*)* }

        impl Rule {
            pub const ALL: &[Rule] = &[$($(Rule::$rule,)*)*];

            /// `pass/rule`.
            pub fn name(self) -> &'static str {
                match self { $($(Rule::$rule => concat!($pass_name, "/", $name),)*)* }
            }

            pub fn pass(self) -> Pass {
                match self { $($(Rule::$rule => Pass::$pass,)*)* }
            }
        }
    };
}

rules! {
    Sparkplug "sparkplug" {
        BaselineAdd "add",
    }
    GraphBuilder "graph-builder" {
        Int32Arithmetic "int32-arithmetic",
    }
    Typer "typer" {
        TypeAdd "add",
    }
}

impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Rule, String> {
        Rule::ALL.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| format!("no rule is named `{name}`"))
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(name: String) -> Result<Rule, String> {
        name.parse()
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> String {
        rule.name().to_owned()
    }
}
