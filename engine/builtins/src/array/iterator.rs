//! Array iterators (§23.1.5).

pub use t8_runtime::Yield;
use t8_runtime::{Args, ArrayIterator, JsResult, Kind, KnownNative, Native, Value, Vm, WellKnown};

use super::indexed::Indexed;
use crate::define::Builtin;
use crate::operations::require_slots;
use crate::typed_array::View;

pub fn install(vm: &Vm) {
    let next = vm.define_iterator_next(
        Builtin::prototype(vm, WellKnown::ArrayIteratorPrototype).tag("Array Iterator").object,
        step,
    );
    next.data::<Native>().inspect(|next| next.known.set(Some(KnownNative::ArrayIteratorNext)));
}

/// §23.1.5.1 CreateArrayIterator, over `this`.
pub fn create<const TYPED: bool>(vm: &mut Vm, args: Args, yields: Yield) -> JsResult {
    let object = if TYPED { View::validate(vm, args.this())?.object } else { vm.to_object(args.this())? };
    let iterator = ArrayIterator { object: Some(object).into(), next: 0.into(), yields };
    Ok(vm.new_object_with(vm.well_known(WellKnown::ArrayIteratorPrototype), iterator).into())
}

/// §23.1.5.2.1 %ArrayIteratorPrototype%.next.
fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let iterator: &ArrayIterator = require_slots(vm, this, "an array iterator")?;
    let (Some(object), index) = (iterator.object.get(), iterator.next.get()) else { return Ok(None) };
    let array = match object.kind() {
        Kind::TypedArray => View::validate(vm, object.into())?.indexed(),
        _ => Indexed::of(vm, object.into())?,
    };
    if index >= array.length {
        iterator.object.set(None);
        return Ok(None);
    }
    iterator.next.set(index + 1);
    let element = if iterator.yields == Yield::Keys { Value::UNDEFINED } else { array.get(vm, index)? };
    Ok(Some(iterator.yields.select(vm, index.into(), element)))
}
