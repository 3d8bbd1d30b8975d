//! What a run did and found: the object of `--json` and `summary.json`.

use crate::compare::{Comparison, Kind, Verdict};
use crate::engine::Identity;
use crate::run::{Ending, Proof};
use crate::store::FORMAT;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use t8_config::Mode;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub engine: Identity,
    pub seed: Option<u64>,
    pub seconds: f64,
    pub programs: u64,
    pub completed: u64,
    pub inconclusive: BTreeMap<String, u64>,
    pub modes: BTreeMap<Mode, ModeCounts>,
    pub findings: Vec<Entry>,
    /// Seconds since the start, and programs so far.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timeline: Vec<(f64, u64)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ModeCounts {
    /// The programs that were run in this mode.
    pub programs: u64,
    #[serde(flatten)]
    pub proof: Proof,
}

/// One cause, and how often it was met.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub kind: Kind,
    pub modes: Vec<Mode>,
    pub tier: String,
    pub pass: Option<String>,
    pub count: u64,
    pub first_seen_seconds: f64,
    pub repro: Option<PathBuf>,
    /// The reason that the known list gives.
    pub known: Option<String>,
}

impl Entry {
    /// Whether it should fail a run.
    pub fn is_new(&self) -> bool {
        self.known.is_none() && self.kind != Kind::Allowed
    }

    pub(crate) fn add_modes(&mut self, modes: &[Mode]) {
        self.modes.extend(modes);
        self.modes.sort();
        self.modes.dedup();
    }

    pub(crate) fn add(&mut self, other: Entry) {
        self.count += other.count;
        self.first_seen_seconds = self.first_seen_seconds.min(other.first_seen_seconds);
        self.add_modes(&other.modes);
        self.repro = self.repro.take().or(other.repro);
    }
}

impl Summary {
    pub fn new(engine: Identity, seed: Option<u64>) -> Summary {
        let (inconclusive, modes, findings, timeline) = Default::default();
        Summary {
            format: FORMAT,
            engine,
            seed,
            seconds: 0.0,
            programs: 0,
            completed: 0,
            inconclusive,
            modes,
            findings,
            timeline,
        }
    }

    pub fn count(&mut self, comparison: &Comparison) {
        self.programs += 1;
        self.completed += u64::from(comparison.ending == Ending::Completed);
        if let Verdict::Inconclusive(reason, _) = comparison.verdict {
            *self.inconclusive.entry(reason.to_owned()).or_default() += 1;
        }
        for &(mode, proof) in &comparison.proofs {
            self.add_mode(mode, ModeCounts { programs: 1, proof });
        }
    }

    fn add_mode(&mut self, mode: Mode, more: ModeCounts) {
        let counts = self.modes.entry(mode).or_default();
        counts.programs += more.programs;
        counts.proof.add(more.proof);
    }

    /// The total of several runs.
    pub fn total(runs: &[Summary]) -> Option<Summary> {
        let mut total = Summary::new(runs.first()?.engine.clone(), None);
        let mut findings: BTreeMap<String, Entry> = BTreeMap::new();
        for run in runs {
            total.seconds += run.seconds;
            total.programs += run.programs;
            total.completed += run.completed;
            for (reason, count) in &run.inconclusive {
                *total.inconclusive.entry(reason.clone()).or_default() += count;
            }
            run.modes.iter().for_each(|(&mode, &counts)| total.add_mode(mode, counts));
            for entry in &run.findings {
                findings
                    .entry(entry.id.clone())
                    .and_modify(|known| known.add(entry.clone()))
                    .or_insert_with(|| entry.clone());
            }
        }
        total.findings = findings.into_values().collect();
        Some(total)
    }
}
