//! What lowered code calls on its rare paths, and in place of a lowering rule that is switched off.

use t8_bytecode::Reg;
use t8_ir::{Checks, MathFunction};
use t8_runtime::number::{to_int32, to_uint8_clamp};
use t8_runtime::{BinaryOp, Contents, Frame, JsResult, Obj, Str, Value, Vm};

/// The address of one of the functions below.
macro_rules! routine {
    ($name:ident) => {
        $crate::routines::$name as *const () as u64
    };
}

pub(crate) use routine;

pub extern "C" fn poll(vm: &mut Vm, stack_top: Frame) -> JsResult {
    vm.stack_top = stack_top;
    vm.poll().map(|()| Value::UNDEFINED)
}

pub extern "C" fn pad_arguments(_: &mut Vm, frame: Frame) {
    let passed = frame.argument_count() as u16;
    (passed..frame.shared().parameter_count.get()).for_each(|index| frame.set(Reg::parameter(index), Value::UNDEFINED));
}

pub extern "C" fn allocate(vm: &mut Vm, bytes: usize) -> usize {
    vm.heap.allocate_bytes(bytes, Contents::Pointers).as_ptr().expose_provenance()
}

pub extern "C" fn refill(vm: &mut Vm, bytes: usize) {
    vm.heap.refill_run_for(bytes);
}

pub extern "C" fn grow_elements(vm: &mut Vm, object: Obj) -> usize {
    vm.reserve_elements(object, object.elements().len() + 1);
    object.elements().address()
}

pub extern "C" fn flatten(vm: &mut Vm, string: Str) {
    string.chars(vm);
}

pub extern "C" fn from_char_code(vm: &mut Vm, unit: u64) -> Value {
    vm.string_from_unit(unit as u16).into()
}

pub extern "C" fn truncate(_: &mut Vm, bits: u64) -> u64 {
    (to_int32(f64::from_bits(bits)) as u32).into()
}

pub extern "C" fn clamp(_: &mut Vm, bits: u64) -> u64 {
    to_uint8_clamp(f64::from_bits(bits)).into()
}

pub extern "C" fn float_truth(_: &mut Vm, bits: u64) -> Value {
    (f64::from_bits(bits).abs() > 0.0).into()
}

pub extern "C" fn float64(_: &mut Vm, op: BinaryOp, left: u64, right: u64) -> u64 {
    op.on_numbers(f64::from_bits(left), f64::from_bits(right)).to_bits()
}

pub extern "C" fn math(_: &mut Vm, function: MathFunction, first: u64, second: u64) -> u64 {
    function.apply(f64::from_bits(first), f64::from_bits(second)).to_bits()
}

/// A Smi, or zero if one of the checks fails. It fails no more often than the inline code, or switching that off
/// would hide a mistake in an earlier pass and take the blame for it.
pub extern "C" fn int32(_: &mut Vm, op: BinaryOp, checks: u8, left: i32, right: i32) -> Option<Value> {
    let (checks, exact) = (Checks::from_bits_retain(checks), op.on_numbers(left.into(), right.into()));
    let wrapped = if op == BinaryOp::Mul { left.wrapping_mul(right) } else { to_int32(exact) };
    let overflows = checks.contains(Checks::OVERFLOW) && f64::from(wrapped) != exact;
    let loses_sign = checks.contains(Checks::MINUS_ZERO) && exact == 0.0 && exact.is_sign_negative();
    (!overflows && !loses_sign).then_some(Value::int(wrapped))
}
