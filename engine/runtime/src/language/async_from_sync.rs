//! Async-from-Sync Iterator objects (27.1.6).

use super::iterators;
use super::promise::{object, settlement};
use crate::{Args, IteratorRecord, JsResult, Obj, Payload, ResumeMode, Value, Vm, WellKnown};

struct AsyncFromSync(IteratorRecord);

impl Payload for AsyncFromSync {}

pub(super) fn install(vm: &mut Vm) {
    let prototype = vm.well_known(WellKnown::AsyncFromSyncIteratorPrototype);
    vm.define_method(prototype, "next", 1, |vm, args| method(vm, args, ResumeMode::Next));
    vm.define_method(prototype, "return", 1, |vm, args| method(vm, args, ResumeMode::Return));
    vm.define_method(prototype, "throw", 1, |vm, args| method(vm, args, ResumeMode::Throw));
}

impl Vm {
    /// The iterator object of GetIterator (7.4.4), async.
    pub fn get_async_iterator(&mut self, value: Value) -> JsResult<Obj> {
        if !value.is_nullish()
            && let Some(method) = self.get_method(value, self.names.symbol_async_iterator)?
        {
            let iterator = self.call(method, value, &[])?;
            return self.require_object(iterator);
        }
        let record = self.get_iterator(value)?;
        Ok(self.async_from_sync_iterator(record))
    }

    /// CreateAsyncFromSyncIterator (27.1.6.1).
    pub fn async_from_sync_iterator(&self, record: IteratorRecord) -> Obj {
        self.new_object_with(self.well_known(WellKnown::AsyncFromSyncIteratorPrototype), AsyncFromSync(record))
    }
}

fn method(vm: &mut Vm, args: Args, mode: ResumeMode) -> JsResult {
    let &AsyncFromSync(record) = args.this().data().expect("JavaScript cannot get at these methods");
    let promise = vm.new_plain_promise();
    let started = forward(vm, record, mode, &args.values()[..args.len().min(1)], promise);
    if let Err(reason) = vm.catch(started)? {
        vm.reject_promise(promise, reason);
    }
    Ok(promise.into())
}

fn forward(vm: &mut Vm, record: IteratorRecord, mode: ResumeMode, arguments: &[Value], promise: Obj) -> JsResult<()> {
    let result = iterators::delegate(vm, record, mode, arguments)?;
    if result.is_hole() && mode == ResumeMode::Return {
        let result = vm.iterator_result(arguments.first().copied().unwrap_or_default(), true);
        return vm.resolve_promise(promise, result.into());
    }
    if result.is_hole() {
        vm.iterator_close(record.iterator, Ok(()))?;
        return Err(vm.type_error("The iterator does not provide a 'throw' method"));
    }
    let result = vm.require_object(result)?;
    let is_done = vm.get(result, vm.names.done)?.to_boolean();
    let value = vm.get(result, vm.names.value)?;
    let closes = !is_done && mode != ResumeMode::Return;
    let to_close = if closes { record.iterator } else { Value::UNDEFINED };
    match vm.await_value(value, unwrap, &[promise.into(), is_done.into(), to_close]) {
        Err(thrown) if closes => vm.iterator_close(record.iterator, Err(thrown)),
        awaited => awaited,
    }
}

/// The end of AsyncFromSyncIteratorContinuation (27.1.6.4).
fn unwrap(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    let outcome = settlement(arguments).map(|value| vm.iterator_result(value, arguments[1].to_boolean()).into());
    if outcome.is_err() && arguments[2].is_object() {
        iterators::close(vm, arguments[2], true)?;
    }
    vm.settle_promise(object(arguments[0]), outcome)
}
