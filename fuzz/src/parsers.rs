//! Feeds text to the parsers behind `RegExp`, `JSON.parse` and `Date.parse`, through a script that checks their laws.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Mutex, OnceLock};
use t8::runtime::Attributes;
use t8::{Config, Ending, Engine, Limits, Mode, Program, Report};

const WORK: u64 = 200_000;

type Pipe = (Sender<String>, Receiver<[Report; 2]>);

/// libFuzzer's own thread cannot hold an engine, so one lives on a thread beside it.
fn start(script: &'static str) -> Pipe {
    let ((inputs, requests), (replies, reports)) = (channel::<String>(), channel());
    let serve = move || {
        let limits = Limits { work: Some(WORK), ..Limits::default() };
        let configs = [Mode::Reference, Mode::Interpreter].map(|mode| Config {
            limits,
            deterministic: true,
            ..Config::new(mode)
        });
        let program = Program::parse("laws.js", script, &configs[0]).expect("the script is valid");
        let mut engine = Engine::new();
        for input in requests {
            _ = replies.send(configs.each_ref().map(|config| {
                engine.run_with(config, &mut |vm| {
                    vm.define_value(vm.realm().global, "input", vm.string(&input), Attributes::DEFAULT);
                    Engine::evaluate(vm, &program).map(drop)
                })
            }));
        }
    };
    std::thread::spawn(|| t8::with_engine_stack(serve));
    (inputs, reports)
}

/// Runs the process's one `script` on `input`, with and without fast paths, and panics if it throws or the two differ.
/// Gives what it printed, unless it spent a budget.
pub fn check_laws(script: &'static str, input: &str) -> Option<String> {
    static ENGINE: OnceLock<Mutex<Pipe>> = OnceLock::new();
    let (inputs, reports) = &*ENGINE.get_or_init(|| start(script).into()).lock().expect("a panic ends the process");
    inputs.send(input.to_owned()).expect("the engine runs");
    let [reference, fast] = reports.recv().expect("the engine runs");
    if [&reference, &fast].iter().any(|report| matches!(report.ending, Ending::Limit(_)) || report.stack_overflowed) {
        return None;
    }
    assert_eq!((&reference.ending, &fast.ending), (&Ending::Completed, &Ending::Completed));
    assert_eq!(reference.output, fast.output);
    Some(fast.output)
}
