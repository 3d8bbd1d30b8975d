//! What spread, destructuring and `yield*` ask of an iterator.

use crate::{IteratorRecord, JsResult, Key, Obj, ResumeMode, Value, Vm};

/// IteratorStep (7.4.9): says whether the iterator is done.
pub(super) fn skip(vm: &mut Vm, record: IteratorRecord) -> JsResult<bool> {
    let result = vm.call(record.next, record.iterator, &[])?;
    Ok(vm.get(vm.require_object(result)?, vm.names.done)?.to_boolean())
}

/// Appends what is left of an iterator to an array under construction, and gives the array.
pub(super) fn append_rest(vm: &mut Vm, array: Obj, record: IteratorRecord) -> JsResult {
    while let Some(value) = vm.iterator_step(record)? {
        vm.charge(1)?;
        vm.create_data_property(array, u64::from(array.length()), value)?;
    }
    Ok(array.into())
}

/// IteratorClose (7.4.11). If an exception is on its way out, the bytecode holds it and throws it afterwards.
pub(super) fn close(vm: &mut Vm, iterator: Value, is_throwing: bool) -> JsResult<()> {
    if !is_throwing {
        return vm.iterator_close(iterator, Ok(()));
    }
    let trace = vm.trace.take();
    let closed = vm.iterator_close(iterator, Ok(()));
    vm.trace.replace(trace);
    vm.catch(closed).map(drop)
}

/// Gives the hole if there is no such method.
pub(super) fn call_if_present(vm: &mut Vm, iterator: Value, name: Key, arguments: &[Value]) -> JsResult {
    vm.get_method(iterator, name)?.map_or(Ok(Value::HOLE), |method| vm.call(method, iterator, arguments))
}

/// Calls `next`, `return` or `throw`, and gives the hole if there is no such method.
pub(super) fn delegate(vm: &mut Vm, record: IteratorRecord, mode: ResumeMode, arguments: &[Value]) -> JsResult {
    match mode {
        ResumeMode::Next => vm.call(record.next, record.iterator, arguments),
        ResumeMode::Return => call_if_present(vm, record.iterator, vm.names.return_, arguments),
        ResumeMode::Throw => call_if_present(vm, record.iterator, vm.names.throw, arguments),
    }
}
