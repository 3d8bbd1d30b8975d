//! Atomics (§25.4).

use t8_runtime::{Args, JsResult, TypedKind, Value, Vm};

use super::memory::Bytes;
use super::wait;
use crate::define::Builtin;
use crate::number::is_integral;
use crate::operations::{defined, incompatible, to_index};
use crate::typed_array::{View, to_bits};

pub fn install(vm: &Vm) {
    Builtin::namespace(vm, "Atomics")
        .method("add", 3, |vm, args| modify(vm, args, u64::wrapping_add))
        .method("and", 3, |vm, args| modify(vm, args, |old, operand| old & operand))
        .method("compareExchange", 4, compare_exchange)
        .method("exchange", 3, |vm, args| modify(vm, args, |_, operand| operand))
        .method("isLockFree", 1, |vm, args| Ok([1.0, 2.0, 4.0, 8.0].contains(&vm.to_integer(args.get(0))?).into()))
        .method("load", 2, |vm, args| Access::new(vm, args)?.update(vm, |old| old))
        .method("notify", 3, wait::notify)
        .method("or", 3, |vm, args| modify(vm, args, |old, operand| old | operand))
        .method("pause", 0, pause)
        .method("store", 3, store)
        .method("sub", 3, |vm, args| modify(vm, args, u64::wrapping_sub))
        .method("wait", 4, wait::wait)
        .method("waitAsync", 4, wait::wait_async)
        .method("xor", 3, |vm, args| modify(vm, args, |old, operand| old ^ operand));
}

/// The element that the first two arguments name.
#[derive(Clone, Copy)]
pub struct Access {
    pub view: View,
    pub index: usize,
}

impl Access {
    /// §25.4.3.3 ValidateAtomicAccessOnIntegerTypedArray.
    fn new(vm: &mut Vm, args: Args) -> JsResult<Self> {
        use TypedKind::{Float16, Float32, Float64, Uint8Clamped};
        let view = View::validate(vm, args.get(0))?;
        if matches!(view.kind(), Uint8Clamped | Float16 | Float32 | Float64) {
            return Err(incompatible(vm, args.get(0), "an integer typed array"));
        }
        Self::at(vm, view, args.get(1))
    }

    /// §25.4.3.2 ValidateAtomicAccess.
    pub fn at(vm: &mut Vm, view: View, index: Value) -> JsResult<Self> {
        let (length, index) = (view.len(), to_index(vm, index, "atomic access index")? as usize);
        if index < length { Ok(Self { view, index }) } else { Err(vm.range_error("Invalid atomic access index")) }
    }

    /// §25.4.3.4 RevalidateAtomicAccess.
    pub fn bytes(self, vm: &mut Vm) -> JsResult<Bytes> {
        Self::at(vm, View::validate(vm, self.view.object.into())?, self.index.into())?;
        Ok(self.view.bytes().element(self.index, self.view.kind().size()))
    }

    fn update(self, vm: &mut Vm, change: impl Fn(u64) -> u64) -> JsResult {
        let old = self.bytes(vm)?.update(change);
        Ok(self.view.kind().decode(vm, old))
    }
}

/// §25.4.3.17 AtomicReadModifyWrite.
fn modify(vm: &mut Vm, args: Args, operation: fn(u64, u64) -> u64) -> JsResult {
    let access = Access::new(vm, args)?;
    let operand = to_bits(vm, access.view.kind(), args.get(2))?;
    access.update(vm, |old| operation(old, operand))
}

/// §25.4.6 Atomics.compareExchange.
fn compare_exchange(vm: &mut Vm, args: Args) -> JsResult {
    let access = Access::new(vm, args)?;
    let kind = access.view.kind();
    let expected = to_bits(vm, kind, args.get(2))? & u64::MAX >> (64 - 8 * kind.size());
    let replacement = to_bits(vm, kind, args.get(3))?;
    access.update(vm, |old| if old == expected { replacement } else { old })
}

/// §25.4.11 Atomics.store.
fn store(vm: &mut Vm, args: Args) -> JsResult {
    let access = Access::new(vm, args)?;
    let kind = access.view.kind();
    let value = if kind.is_bigint() { vm.to_bigint(args.get(2))?.into() } else { vm.to_integer(args.get(2))?.into() };
    let bits = to_bits(vm, kind, value)?;
    access.update(vm, |_| bits).map(|_| value)
}

/// Atomics.pause.
fn pause(vm: &mut Vm, args: Args) -> JsResult {
    if defined(args.get(0)).is_some_and(|count| !count.as_number().is_some_and(is_integral)) {
        return Err(incompatible(vm, args.get(0), "an integer"));
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}
