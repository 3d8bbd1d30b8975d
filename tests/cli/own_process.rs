//! A campaign gives some programs processes of their own, which a reduction cannot afford.

use anyhow::Result;
use std::sync::atomic::{AtomicUsize, Ordering};
use tierdiff_campaign::{Campaign, Plan, Watcher};
use tierdiff_oracle::engine::{CommandLine, Engine, Info, Spec};
use tierdiff_oracle::run::{Run, Setup, Twist, Way};
use tierdiff_oracle::{Fault, Mode};
use tierdiff_oracle::{finding::Finding, known::Known, program::Program};
use tierdiff_oracle::{store::Store, summary::Summary, triage::Triage};
use tierdiff_worker::InProcess;

const MODES: [Mode; 2] = [Mode::Interpreter, Mode::Baseline];

/// t8, claiming like node that its workers differ, and counting the processes that it is asked for.
struct Counting {
    t8: InProcess,
    info: Info,
    spec: Spec,
    processes: AtomicUsize,
}

impl Counting {
    fn new(faults: Vec<Fault>) -> Counting {
        let t8 = InProcess::start(faults.clone());
        let info = Info { workers_differ: true, ..t8.info().clone() };
        Counting { t8, info, spec: Spec { faults, ..Spec::named("t8") }, processes: AtomicUsize::new(0) }
    }

    /// The findings and the processes of a campaign of one program.
    fn first_program(&self, seed: u64) -> (usize, usize) {
        let folder = tempfile::tempdir().unwrap();
        let campaign = Campaign {
            engine: self,
            spec: &self.spec,
            triage: &Triage::new(self, &self.spec),
            store: &Store::create(folder.path()).unwrap(),
            known: &Known::default(),
            plan: Plan::new(&self.info, &MODES),
            seed,
            shard: (0, 1),
            time: None,
            programs: Some(1),
            corpus: None,
            seeds: None,
            fail_fast: true,
        };
        (campaign.run(&Unwatched).unwrap().findings.len(), self.processes.swap(0, Ordering::Relaxed))
    }
}

impl Engine for Counting {
    fn info(&self) -> &Info {
        &self.info
    }

    fn run(&self, program: &Program, setup: &Setup, way: Way) -> Result<Run> {
        self.processes.fetch_add(setup.twists.contains(&Twist::OwnProcess).into(), Ordering::Relaxed);
        self.t8.run(program, setup, way)
    }

    fn switches(&self, mode: Mode) -> Vec<String> {
        self.t8.switches(mode)
    }

    fn command(&self, program: &Program, setup: &Setup) -> CommandLine {
        self.t8.command(program, setup)
    }
}

struct Unwatched;

impl Watcher for Unwatched {
    fn progress(&self, _: &Summary) {}
    fn found(&self, _: &Finding) {}
    fn warn(&self, _: &str) {}
}

#[test]
fn a_difference_that_workers_show_too_is_reduced_in_them() {
    let (sound, faulty) = (Counting::new(Vec::new()), Counting::new(vec![Fault::BaselineNanEquals]));
    let with_processes = (0..10_000).filter(|&seed| sound.first_program(seed).1 > 0);
    let found = with_processes.map(|seed| faulty.first_program(seed)).find(|&(findings, _)| findings > 0);
    assert_eq!(found, Some((1, MODES.len())));
}
