//! Async functions (27.7). The generator behind one keeps the function's promise.

use super::generators::state_of;
use super::promise::{Settlement, object, settlement};
use crate::{JsResult, Obj, ResumeMode, Value, Vm};
use t8_bytecode::FunctionKind;

pub(super) fn enter(vm: &Vm, function: Obj) -> Obj {
    let generator = vm.new_generator(None, function);
    state_of(generator).extra.set(vm.new_plain_promise().into());
    generator
}

pub(super) fn settle(vm: &mut Vm, generator: Obj, settlement: Settlement) -> JsResult {
    let promise = state_of(generator).extra.get();
    vm.settle_promise(object(promise), settlement).map(|()| promise)
}

/// How a generator goes on after an `await`.
pub(super) fn resumption(settlement: Settlement) -> (ResumeMode, Value) {
    settlement.map_or_else(|reason| (ResumeMode::Throw, reason), |value| (ResumeMode::Next, value))
}

/// Gives what the function returns as it suspends.
pub(super) fn suspend_until(vm: &mut Vm, generator: Obj, value: Value) -> JsResult {
    let state = state_of(generator);
    if state.kind == FunctionKind::AsyncGenerator {
        super::async_generators::suspend_until(vm, generator, value)?;
    } else {
        vm.await_value(value, resume, &[generator.into()])?;
    }
    Ok(state.extra.get())
}

fn resume(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    let (mode, sent) = resumption(settlement(arguments));
    vm.resume(object(arguments[0]), mode, sent).map(drop)
}
