//! The interpreter's fast paths. Each gives `None` or `false` to leave the operation to its helper.

use t8_runtime::{BinaryOp, Cache, CellState, Comparison, GlobalCell, Handler, Location, Seen, Value, Vm, Word};

#[inline(always)]
pub fn binary<'a>(op: BinaryOp, left: Value, right: Value, slot: impl FnOnce() -> &'a Word) -> Option<Value> {
    if let Some((left, right)) = left.as_int().zip(right.as_int()) {
        return op.on_ints(left, right).map(Value::int);
    }
    if op.is_bitwise() || op == BinaryOp::Mod || op == BinaryOp::Exp {
        return None;
    }
    let result = op.on_numbers(left.as_number()?, right.as_number()?);
    Seen::NUMBER.record(slot());
    Some(Value::double(result))
}

#[inline(always)]
pub fn compare<'a>(comparison: Comparison, left: Value, right: Value, slot: impl FnOnce() -> &'a Word) -> Option<bool> {
    if let Some((left, right)) = left.as_int().zip(right.as_int()) {
        return Some(comparison.test(left, right));
    }
    if comparison.is_equality() && left.is_object() && right.is_object() {
        Seen::OBJECT.record(slot());
        return Some(left == right);
    }
    let result = comparison.test(left.as_number()?, right.as_number()?);
    Seen::NUMBER.record(slot());
    Some(result)
}

#[inline(always)]
pub fn load_global(slot: &Word) -> Option<Value> {
    Some(GlobalCell::cached_in(slot)?.value.get()).filter(|value| !value.is_hole())
}

#[inline(always)]
pub fn store_global(slot: &Word, value: Value) -> bool {
    GlobalCell::cached_in(slot)
        .filter(|cell| cell.state.get() == CellState::Mutable)
        .map(|cell| cell.value.set(value))
        .is_some()
}

#[inline(always)]
pub fn load_named(receiver: Value, cache: &Cache) -> Option<Value> {
    let object = receiver.as_object()?;
    let entry = cache.find(object.shape())?.get();
    if entry.handler == Handler::InlineField {
        return Some(object.field(Location::Inline(entry.offset)).get());
    }
    if entry.handler == Handler::Constant {
        return Some(entry.value());
    }
    match entry.handler {
        Handler::OutOfLineField => Some(object.field(Location::OutOfLine(entry.offset)).get()),
        Handler::Length => Some(object.length().into()),
        _ => None,
    }
}

#[inline(always)]
pub fn store_named(receiver: Value, value: Value, cache: &Cache) -> Option<()> {
    let object = receiver.as_object()?;
    let entry = cache.find(object.shape())?.get();
    match entry.handler {
        Handler::InlineField | Handler::OutOfLineField => {}
        Handler::AddInlineField => object.take_transition(entry.next_shape()),
        _ => return None,
    }
    object.field(entry.location()).set(value);
    Some(())
}

#[inline(always)]
pub fn load_keyed(vm: &Vm, receiver: Value, key: Value, cache: &Cache) -> Option<Value> {
    let (object, index) = (receiver.as_object()?, key.as_int()? as u32);
    match cache.find(object.shape())?.get().handler {
        Handler::Element => object.dense_element(index),
        Handler::TypedElement => vm.typed_element(object, index as usize),
        _ => None,
    }
}

#[inline(always)]
pub fn store_keyed(vm: &Vm, receiver: Value, key: Value, value: Value, cache: &Cache) -> Option<()> {
    vm.store_cached_element(receiver.as_object()?, key.as_int()? as u32, value, cache)
}
