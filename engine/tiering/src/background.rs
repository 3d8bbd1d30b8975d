//! The compile queue: one thread runs the top tier's passes and back end while the script goes on.
//!
//! A deterministic run has no thread. It compiles at once, and holds the result back for a seeded number of looks.

use crate::compile;
use crate::pipeline::{Job, Output};
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use t8_config::Rewrites;
use t8_graph_builder::Profile;
use t8_runtime::{Code, Gc, List, Vm, number};

type Outcome = Result<Output, String>;
type Worker = (Sender<(Job, Rewrites)>, Receiver<(Outcome, Rewrites)>);

#[derive(Default)]
struct Queue {
    worker: OnceCell<Worker>,
    /// One for each of [`Vm::compiling`]: its outcome and the looks left, if that is being held back.
    waiting: RefCell<VecDeque<Option<(Outcome, u64)>>>,
}

fn spawn() -> Worker {
    let ((to_worker, jobs), (outcomes, from_worker)) = (channel::<(Job, Rewrites)>(), channel());
    std::thread::spawn(move || {
        jobs.iter()
            .try_for_each(|(job, mut rewrites)| outcomes.send((job.run(&mut rewrites, &mut |_, _| {}), rewrites)).ok())
    });
    (to_worker, from_worker)
}

fn enqueue(vm: &mut Vm, code: Gc<Code>, held: Option<(Outcome, u64)>) {
    Profile::of(code.function).is_compiling.set(true);
    let roots = vm.compiling.unwrap_or_else(|| List::new(vm));
    vm.compiling = Some(roots);
    roots.push(vm, code);
    vm.state::<Queue>().waiting.borrow_mut().push_back(held);
}

pub fn start(vm: &mut Vm, code: Gc<Code>, job: Job) {
    let sent = vm.state::<Queue>().worker.get_or_init(spawn).0.send((job, vm.rewrites.fork()));
    assert!(sent.is_ok(), "the compiler's thread has died");
    enqueue(vm, code, None);
}

pub fn hold(vm: &mut Vm, code: Gc<Code>, outcome: Outcome) {
    const MAX_LOOKS: u64 = 8;
    let looks = number::split_mix(&mut (vm.config.seed ^ vm.fuel_used())) % MAX_LOOKS;
    enqueue(vm, code, Some((outcome, looks)));
}

/// Installs the code that is ready.
pub fn collect(vm: &mut Vm) {
    while let Some(roots) = vm.compiling.filter(|roots| !roots.is_empty()) {
        let queue = vm.state::<Queue>();
        let mut waiting = queue.waiting.borrow_mut();
        let outcome = match waiting[0].take() {
            Some((outcome, 0)) => outcome,
            Some((outcome, looks)) => return waiting[0] = Some((outcome, looks - 1)),
            None => {
                let Ok((outcome, rewrites)) = queue.worker.get_or_init(spawn).1.try_recv() else { return };
                vm.rewrites.join(&rewrites);
                outcome
            }
        };
        waiting.pop_front();
        let code = roots.get(0);
        roots.retain(|listed| listed != code);
        Profile::of(code.function).is_compiling.set(false);
        compile::install(vm, code, outcome);
    }
}
