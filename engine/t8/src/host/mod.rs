//! What a host such as the shell may add to an engine: files, timers, test262's `$262`, and error reports.

mod agents;
mod diagnostics;
mod files;
mod heap_snapshot;
pub mod test262;
mod timers;

pub use diagnostics::describe_uncaught;
pub use files::{FileLoader, install_file_functions, read_source};
pub use heap_snapshot::heap_snapshot;
pub use timers::{install_timers, run_event_loop};

use crate::Source;
use std::rc::Rc;
use t8_runtime::language::Promise;
use t8_runtime::{JsResult, Vm};

/// What every script in the shell has: `read`, `load`, `quit`, timers, and imports of files.
pub fn install_shell(vm: &mut Vm) {
    install_file_functions(vm);
    install_timers(vm);
    vm.set_module_loader(Rc::new(FileLoader { base: ".".into() }));
    vm.define_method(vm.realm().global, "quit", 1, |vm, args| {
        let status = vm.to_int32(args.get(0))?;
        Err(vm.terminate(crate::Ending::Quit(status)))
    });
}

/// Runs a module and the event loop. A rejection of the module is thrown, as is an `await` that never ends.
pub fn run_module(vm: &mut Vm, source: &Rc<Source>) -> JsResult<()> {
    let promise = vm.evaluate_module(source)?;
    vm.on_settled(promise, |_, _| Ok(()), &[]);
    run_event_loop(vm)?;
    match promise.data::<Promise>().and_then(Promise::settlement) {
        Some(settlement) => settlement.map(drop).map_err(|reason| vm.rethrow(reason)),
        None => {
            Err(vm.throw(vm.new_error(t8_runtime::ErrorKind::Error, "Top-level await promise never resolved").into()))
        }
    }
}
