//! The helpers themselves: thin C entry points that record feedback and call the runtime.

use crate::{
    Access, BinaryOp, Cache, CallTarget, Comparison, Context, Frame, Gc, GcArray, IteratorRecord, JsResult, Key, Obj,
    Seen, Shared, Str, Thrown, UnaryOp, Value, Vm, WellKnown, Word,
};
use t8_bytecode::{Intrinsic, Reg, TypeofLiteral};

/// How a store treats the property, packed into one argument.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum StoreMode {
    Sloppy,
    Strict,
    Define,
}

impl StoreMode {
    #[inline(always)]
    pub fn assignment(strict: bool) -> StoreMode {
        if strict { StoreMode::Strict } else { StoreMode::Sloppy }
    }

    #[inline(always)]
    fn access(self) -> Access {
        if self == StoreMode::Define { Access::Define } else { Access::Store }
    }
}

/// The registers that start at `first`.
fn values<'a>(first: Frame, count: usize) -> &'a [Value] {
    first.slice(Reg(0), count)
}

pub extern "C" fn create_context(vm: &mut Vm, parent: Gc<Context>, scope: Value, size: usize, fill: Value) -> Value {
    vm.new_context(Some(parent), scope, size, fill).into()
}

pub extern "C" fn clone_context(vm: &mut Vm, context: Gc<Context>) -> Value {
    vm.clone_context(context).into()
}

pub extern "C" fn create_closure(vm: &mut Vm, function: Value, context: Gc<Context>) -> Value {
    vm.new_closure(Shared::from_constant(function), context).into()
}

pub extern "C" fn create_empty_object(vm: &mut Vm) -> Value {
    vm.new_plain_object().into()
}

pub extern "C" fn create_object_literal(
    vm: &mut Vm,
    keys: GcArray<Value>,
    first: Frame,
    count: usize,
    slot: &Word,
) -> Value {
    vm.new_object_of_shape(vm.literal_shape(keys, slot), values(first, count)).into()
}

pub extern "C" fn create_array_literal(vm: &mut Vm, first: Frame, count: usize, slot: &Word) -> Value {
    vm.new_array_literal(values(first, count), slot).into()
}

pub extern "C" fn create_constant_array(vm: &mut Vm, values: GcArray<Value>, slot: &Word) -> Value {
    vm.new_array_literal(values.as_slice(), slot).into()
}

/// `callee` is `undefined` for the strict kind.
pub extern "C" fn create_arguments(vm: &mut Vm, arguments: GcArray<Value>, callee: Value) -> Value {
    vm.new_arguments(arguments.as_slice(), (!callee.is_undefined()).then_some(callee)).into()
}

pub extern "C" fn create_rest(vm: &mut Vm, arguments: GcArray<Value>, start: usize) -> Value {
    vm.new_array(arguments.as_slice().get(start..).unwrap_or_default()).into()
}

pub extern "C" fn create_list(vm: &mut Vm, first: Frame, count: usize) -> Value {
    vm.new_list(values(first, count)).into()
}

pub extern "C" fn keep_arguments(vm: &mut Vm, frame: Frame) -> Value {
    frame.keep_arguments(vm).into()
}

pub extern "C" fn convert_receiver(vm: &mut Vm, this: Value) -> Value {
    vm.to_object(if this.is_nullish() { vm.realm().global.into() } else { this }).map_or(this, Value::from)
}

pub extern "C" fn to_boolean(_: &mut Vm, value: Value) -> Value {
    value.to_boolean().into()
}

pub extern "C" fn strict_equal(vm: &mut Vm, left: Value, right: Value) -> Value {
    left.strict_equals(vm, right).into()
}

pub extern "C" fn type_of(vm: &mut Vm, value: Value) -> Value {
    vm.typeof_name(value.type_of())
}

pub extern "C" fn test_type_of(_: &mut Vm, value: Value, literal: TypeofLiteral) -> Value {
    (value.type_of() == literal).into()
}

pub extern "C" fn test_undetectable(_: &mut Vm, value: Value) -> Value {
    value.is_undetectable().into()
}

/// The entry of a jump table that `value` selects, as a Smi; negative or too large if none.
pub extern "C" fn switch_index(_: &mut Vm, value: Value, first: i32) -> Value {
    Value::int(value.as_whole().and_then(|whole| whole.checked_sub(first)).unwrap_or(-1))
}

pub extern "C" fn throw(vm: &mut Vm, exception: Value) -> JsResult {
    Err(vm.throw(exception))
}

pub extern "C" fn rethrow(vm: &mut Vm, exception: Value) -> JsResult {
    Err(vm.rethrow(exception))
}

pub extern "C" fn throw_if_hole(vm: &mut Vm, value: Value, name: Key) -> JsResult {
    if value.is_hole() { Err(vm.uninitialised(name)) } else { Ok(value) }
}

pub extern "C" fn catch(vm: &mut Vm) -> JsResult {
    vm.take_exception(Thrown)
}

pub extern "C" fn poll(vm: &mut Vm) -> JsResult {
    vm.poll().map(|()| Value::UNDEFINED)
}

pub extern "C" fn to_object(vm: &mut Vm, value: Value) -> JsResult {
    vm.to_object(value).map(Value::from)
}

pub extern "C" fn concat(vm: &mut Vm, left: Str, right: Str) -> JsResult {
    vm.concat(left, right).map(Value::from)
}

pub extern "C" fn construct_result(vm: &mut Vm, result: Value, this: Value) -> JsResult {
    vm.construct_result(result, this)
}

pub extern "C" fn load_global(vm: &mut Vm, name: Key, inside_typeof: bool, slot: &Word) -> JsResult {
    vm.load_global(name, inside_typeof, Some(slot))
}

pub extern "C" fn store_global(vm: &mut Vm, name: Key, value: Value, strict: bool, slot: &Word) -> JsResult {
    vm.store_global(name, value, strict, Some(slot)).map(|()| value)
}

pub extern "C" fn load_named(vm: &mut Vm, receiver: Value, name: Key, cache: Gc<Cache>) -> JsResult {
    vm.load_named(receiver, name, cache)
}

pub extern "C" fn load_keyed(vm: &mut Vm, receiver: Value, key: Value, cache: Gc<Cache>) -> JsResult {
    vm.load_keyed(receiver, key, cache)
}

pub extern "C" fn store_named(
    vm: &mut Vm,
    receiver: Value,
    name: Key,
    value: Value,
    cache: Gc<Cache>,
    mode: StoreMode,
) -> JsResult {
    vm.store_named(mode.access(), receiver, name, value, mode != StoreMode::Sloppy, cache).map(|()| value)
}

pub extern "C" fn store_keyed(
    vm: &mut Vm,
    receiver: Value,
    key: Value,
    value: Value,
    cache: Gc<Cache>,
    mode: StoreMode,
) -> JsResult {
    vm.store_keyed(mode.access(), receiver, key, value, mode != StoreMode::Sloppy, cache).map(|()| value)
}

pub extern "C" fn append_to_literal(vm: &mut Vm, array: Obj, value: Value) -> JsResult {
    vm.push_element(array, value);
    Ok(value)
}

/// The length is that of a dense array.
pub extern "C" fn create_array_of_length(vm: &mut Vm, length: u32) -> Value {
    let array = vm.new_array(&[]);
    vm.resize_array(array, length);
    array.into()
}

/// For an array that only optimised code has seen so far.
pub extern "C" fn put_element(vm: &mut Vm, array: Obj, index: u32, value: Value) -> JsResult {
    vm.put_element(array, index, value);
    Ok(value)
}

pub extern "C" fn delete(vm: &mut Vm, object: Value, key: Value, strict: bool) -> JsResult {
    let (object, key) = (vm.to_object(object)?, vm.to_key(key)?);
    if strict { vm.delete_or_throw(object, key).map(|()| Value::TRUE) } else { vm.delete(object, key).map(Value::from) }
}

/// Records the operands' types, and for int32s whether the result was one too.
fn recorded(slot: &Word, seen: Seen, operation: impl FnOnce() -> JsResult) -> JsResult {
    if seen != Seen::INT {
        seen.record(slot);
    }
    operation().inspect(|result| {
        if seen == Seen::INT && !result.is_int() {
            Seen::OVERFLOW.record(slot);
        }
    })
}

pub extern "C" fn binary(vm: &mut Vm, op: BinaryOp, left: Value, right: Value, slot: &Word) -> JsResult {
    recorded(slot, Seen::of(left) | Seen::of(right), || vm.binary(op, left, right))
}

pub extern "C" fn unary(vm: &mut Vm, op: UnaryOp, operand: Value, slot: &Word) -> JsResult {
    recorded(slot, Seen::of(operand), || vm.unary(op, operand))
}

pub extern "C" fn compare(vm: &mut Vm, comparison: Comparison, left: Value, right: Value, slot: &Word) -> JsResult {
    (Seen::of(left) | Seen::of(right)).record(slot);
    vm.compare(comparison, left, right).map(Value::from)
}

pub extern "C" fn to_string(vm: &mut Vm, value: Value) -> JsResult {
    vm.to_string(value).map(Value::from)
}

pub extern "C" fn to_name(vm: &mut Vm, value: Value) -> JsResult {
    if value.is_number() { Ok(value) } else { vm.to_key(value).map(|key| key.to_value(vm)) }
}

pub extern "C" fn instance_of(vm: &mut Vm, value: Value, constructor: Value, slot: &Word) -> JsResult {
    CallTarget::record(slot, constructor);
    vm.instance_of(value, constructor).map(Value::from)
}

pub extern "C" fn has_in_prototype_chain(vm: &mut Vm, value: Value, prototype: Obj) -> JsResult {
    vm.has_in_prototype_chain(value, prototype).map(Value::from)
}

pub extern "C" fn has_in(vm: &mut Vm, key: Value, object: Value) -> JsResult {
    vm.has_in(key, object).map(Value::from)
}

pub extern "C" fn call_frame(vm: &mut Vm, frame: Frame, slot: Option<&Word>) -> JsResult {
    slot.inspect(|slot| CallTarget::record(slot, frame.get(Reg::CALLEE)));
    vm.call_frame(frame)
}

pub extern "C" fn construct_frame(vm: &mut Vm, frame: Frame, slot: Option<&Word>) -> JsResult {
    slot.inspect(|slot| CallTarget::record(slot, frame.get(Reg::CALLEE)));
    vm.construct_frame(frame)
}

/// Reads the callee and the arguments from `frame`.
pub extern "C" fn call_forward_arguments(
    vm: &mut Vm,
    apply: Value,
    function: Value,
    receiver: Value,
    frame: Frame,
    slot: &Word,
) -> JsResult {
    let arguments = frame.get(Reg::ARGUMENTS).as_list().expect("the prologue kept the arguments").as_slice();
    if vm.realm().try_get(WellKnown::FunctionApply).map(Value::from) == Some(apply) && vm.config.fast_paths {
        CallTarget::record(slot, function);
        return vm.call(function, receiver, arguments);
    }
    slot.set(CallTarget::MANY);
    let arguments = vm.new_arguments(arguments, (!frame.shared().strict).then(|| frame.get(Reg::CALLEE)));
    vm.call(apply, function, &[receiver, arguments.into()])
}

pub extern "C" fn call_runtime(vm: &mut Vm, intrinsic: Intrinsic, first: Frame, count: usize) -> JsResult {
    crate::language::call_intrinsic(vm, intrinsic, values(first, count))
}

pub extern "C" fn for_in_enumerate(vm: &mut Vm, value: Value) -> JsResult {
    vm.for_in_enumerate(value)
}

pub extern "C" fn for_in_next(vm: &mut Vm, enumerator: Value) -> JsResult {
    vm.for_in_next(enumerator)
}

pub extern "C" fn get_iterator(vm: &mut Vm, value: Value, cache: Gc<Cache>) -> JsResult {
    vm.open_iterator(value, Some(cache)).map(Value::from)
}

pub extern "C" fn for_of_next(vm: &mut Vm, iterator: Value, next: Value, slot: &Word) -> JsResult {
    CallTarget::record(slot, next);
    vm.iterator_step(IteratorRecord { iterator, next }).map(|value| value.unwrap_or(Value::HOLE))
}
