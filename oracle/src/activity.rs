//! What t8's compilers did, which shows whether a campaign reached all of them.

use crate::run::Insight;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use t8_config::{DeoptReason, Pass};

/// Empty for an outside engine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    /// How many rewrites each pass made.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rewrites: BTreeMap<Pass, u64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub deopt_reasons: BTreeMap<DeoptReason, u64>,
}

fn add<K: Ord>(totals: &mut BTreeMap<K, u64>, counts: impl IntoIterator<Item = (K, u64)>) {
    counts.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
}

impl Activity {
    pub(crate) fn count(&mut self, insight: &Insight) {
        add(&mut self.rewrites, insight.rewrites.iter().map(|&(rule, count)| (rule.pass(), count)));
        add(&mut self.deopt_reasons, insight.deopts.iter().copied());
    }

    pub(crate) fn add(&mut self, other: &Activity) {
        add(&mut self.rewrites, other.rewrites.iter().map(|(&pass, &count)| (pass, count)));
        add(&mut self.deopt_reasons, other.deopt_reasons.iter().map(|(&reason, &count)| (reason, count)));
    }

    /// A line for the passes and one for the reasons, with a zero for each that never came up.
    pub fn describe(&self) -> String {
        fn line<K: Ord + Copy>(
            title: &str,
            all: &[K],
            name: fn(K) -> &'static str,
            counts: &BTreeMap<K, u64>,
        ) -> String {
            let counts = all.iter().map(|key| format!("{} {}", name(*key), counts.get(key).unwrap_or(&0)));
            format!("{title}: {}\n", Vec::from_iter(counts).join(", "))
        }
        if self.rewrites.is_empty() {
            return String::new();
        }
        line("rewrites", Pass::ALL, Pass::name, &self.rewrites)
            + &line("deopts", DeoptReason::ALL, DeoptReason::text, &self.deopt_reasons)
    }
}
