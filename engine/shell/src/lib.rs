//! The `t8` program: a shell like V8's d8.

mod flags;
mod repl;

use flags::{Flags, Input};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::rc::Rc;
use t8::host;
use t8::runtime::{JsResult, Vm};
use t8::{Ending, Engine, Source};
use t8_syntax::{Goal, Options, print};

const UNCAUGHT: u8 = 1;
const BAD_FILE: u8 = 2;

/// Does what the process's command line says.
pub fn main() -> ExitCode {
    let (flags, inputs) = Flags::from_command_line();
    ExitCode::from(t8::switch_to_engine_stack(|| {
        // The process is about to end, which frees the heap faster than dropping it would.
        let mut engine = std::mem::ManuallyDrop::new(Engine::with_config(&flags.config()));
        let vm = engine.vm();
        install(vm, &flags);
        let status = if inputs.is_empty() {
            repl::run(vm, &flags)
        } else {
            run_inputs(vm, &flags, &inputs).break_value().unwrap_or(0)
        };
        if let Some(path) = &flags.heap_snapshot
            && let Err(error) = std::fs::write(path, host::heap_snapshot(vm))
        {
            eprintln!("t8: cannot write {}: {error}", path.display());
            return BAD_FILE;
        }
        status
    }))
}

fn install(vm: &mut Vm, flags: &Flags) {
    let global = vm.realm().global;
    host::install_shell(vm);
    if flags.expose_gc {
        vm.define_method(global, "gc", 0, host::test262::collect_garbage);
    }
    if flags.test262 {
        host::test262::install(vm);
    }
}

/// Breaks with the exit status at the first failure.
fn run_inputs(vm: &mut Vm, flags: &Flags, inputs: &[Input]) -> ControlFlow<u8> {
    for input in inputs {
        let is_module = matches!(input, Input::Module(_));
        let source = match input {
            Input::Code(code) => Rc::new(Source::new("<command line>", code.as_bytes())),
            Input::Script(path) | Input::Module(path) => match host::read_source(path, is_module) {
                Ok(source) => source,
                Err(error) => {
                    eprintln!("t8: cannot read {}: {error}", path.display());
                    return ControlFlow::Break(BAD_FILE);
                }
            },
        };
        let result = print_stages(vm, flags, &source, is_module).and_then(|()| {
            if is_module {
                host::run_module(vm, &source)
            } else {
                vm.evaluate_script(&source).and_then(|_| vm.run_jobs())
            }
        });
        stop_unless_completed(vm, result)?;
    }
    let result = host::run_event_loop(vm).and_then(|()| throw_unhandled_rejection(vm, flags));
    stop_unless_completed(vm, result)
}

fn stop_unless_completed(vm: &Vm, result: JsResult<()>) -> ControlFlow<u8> {
    if report(vm, result)? { ControlFlow::Continue(()) } else { ControlFlow::Break(UNCAUGHT) }
}

/// test262 rejects promises on purpose, and leaves them so.
fn throw_unhandled_rejection(vm: &Vm, flags: &Flags) -> JsResult<()> {
    vm.take_unhandled_rejection().filter(|_| !flags.test262).map_or(Ok(()), |reason| Err(vm.throw(reason)))
}

/// A text with an early error prints nothing here; running it reports the error.
fn print_stages(vm: &Vm, flags: &Flags, source: &Source, is_module: bool) -> JsResult<()> {
    let options = Options { lazy: vm.config.lazy, natives: vm.config.natives };
    let goal = if is_module { Goal::Module } else { Goal::Script };
    if flags.print_scopes {
        vm.write_output(&print::scopes(&source.text, goal.clone(), options).unwrap_or_default())?;
    }
    if flags.print_ast {
        vm.write_output(&print::tree(&source.text, goal, options).unwrap_or_default())?;
    }
    Ok(())
}

/// Says whether `result` is a success, after showing its exception if not. Breaks if the process has to end.
fn report(vm: &Vm, result: JsResult<()>) -> ControlFlow<u8, bool> {
    let reason = match vm.catch(result).map_err(|_| vm.take_ending()) {
        Ok(outcome) => {
            let outcome = outcome.inspect_err(|&exception| eprint!("{}", host::describe_uncaught(vm, exception)));
            return ControlFlow::Continue(outcome.is_ok());
        }
        Err(Some(Ending::Quit(status))) => return ControlFlow::Break(status as u8),
        Err(Some(Ending::Limit(limit))) => format!("the {} limit was reached", format!("{limit:?}").to_lowercase()),
        Err(Some(Ending::Assertion { message, .. })) => format!("internal check failed: {message}"),
        Err(other) => format!("the run ended as {other:?}"),
    };
    eprintln!("t8: {reason}");
    ControlFlow::Break(UNCAUGHT)
}
