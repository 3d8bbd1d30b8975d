//! Number (§21.1) and Boolean (§20.3).

pub mod format;

use std::ops::RangeInclusive;

use num_traits::ToPrimitive;
use t8_runtime::{Args, JsResult, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::operations::{MAX_SAFE_INTEGER, defined, incompatible, text, wrap_if_constructing};

pub fn install(vm: &Vm) {
    const MAX_SAFE: f64 = MAX_SAFE_INTEGER as f64;
    let global = Builtin::global(vm);
    Builtin::constructor(vm, "Number", 1, construct, WellKnown::NumberPrototype)
        .constant("EPSILON", f64::EPSILON)
        .constant("MAX_SAFE_INTEGER", MAX_SAFE)
        .constant("MAX_VALUE", f64::MAX)
        .constant("MIN_SAFE_INTEGER", -MAX_SAFE)
        .constant("MIN_VALUE", 0f64.next_up())
        .constant("NaN", Value::NAN)
        .constant("NEGATIVE_INFINITY", f64::NEG_INFINITY)
        .constant("POSITIVE_INFINITY", f64::INFINITY)
        .method("isFinite", 1, |_, args| test(args, f64::is_finite))
        .method("isInteger", 1, |_, args| test(args, is_integral))
        .method("isNaN", 1, |_, args| test(args, f64::is_nan))
        .method("isSafeInteger", 1, |_, args| test(args, |number| is_integral(number) && number.abs() <= MAX_SAFE))
        .value("parseFloat", global.get("parseFloat"))
        .value("parseInt", global.get("parseInt"));
    Builtin::prototype(vm, WellKnown::NumberPrototype)
        .method("toExponential", 1, to_exponential)
        .method("toFixed", 1, to_fixed)
        .method("toLocaleString", 0, |vm, args| text(vm, &format::locale(this_number(vm, args)?)))
        .method("toPrecision", 1, to_precision)
        .method("toString", 1, to_string)
        .method("valueOf", 0, |vm, args| this_number(vm, args).map(Value::from));

    let boolean = |vm: &mut Vm, args: Args| {
        wrap_if_constructing(vm, args, WellKnown::BooleanPrototype, args.get(0).to_boolean().into())
    };
    Builtin::constructor(vm, "Boolean", 1, boolean, WellKnown::BooleanPrototype);
    Builtin::prototype(vm, WellKnown::BooleanPrototype)
        .method("toString", 0, |vm, args| this_boolean(vm, args).and_then(|this| vm.to_string(this)).map(Value::from))
        .method("valueOf", 0, this_boolean);
}

pub fn is_integral(number: f64) -> bool {
    number.is_finite() && number.trunc() == number
}

fn test(args: Args, predicate: fn(f64) -> bool) -> JsResult {
    Ok(args.get(0).as_number().is_some_and(predicate).into())
}

/// §21.1.1.1 Number.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let mut number = if args.is_empty() { Value::int(0) } else { vm.to_numeric(args.get(0))? };
    if let Some(bigint) = number.as_bigint() {
        number =
            bigint.as_i64().map_or_else(|| bigint.to_big().to_f64().unwrap_or(f64::NAN), |small| small as f64).into();
    }
    wrap_if_constructing(vm, args, WellKnown::NumberPrototype, number)
}

fn this_number(vm: &Vm, args: Args) -> JsResult<f64> {
    args.this().unwrapped().as_number().ok_or_else(|| incompatible(vm, args.this(), "a number"))
}

fn this_boolean(vm: &mut Vm, args: Args) -> JsResult {
    args.this().unwrapped().as_boolean().map(Value::from).ok_or_else(|| incompatible(vm, args.this(), "a boolean"))
}

fn within(vm: &Vm, value: f64, range: RangeInclusive<u32>, what: &str) -> JsResult<usize> {
    let (least, most) = range.into_inner();
    if (least.into()..=most.into()).contains(&value) {
        return Ok(value as usize);
    }
    Err(vm.range_error(format!("The {what} must be between {least} and {most}")))
}

/// The argument of `toString`.
pub fn to_radix(vm: &mut Vm, value: Value) -> JsResult<u32> {
    let radix = defined(value).map_or(Ok(10.0), |radix| vm.to_integer(radix))?;
    within(vm, radix, 2..=36, "radix").map(|radix| radix as u32)
}

/// §21.1.3.2 Number.prototype.toExponential.
fn to_exponential(vm: &mut Vm, args: Args) -> JsResult {
    let (number, digits) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let digits = within(vm, digits, 0..=100, "number of digits")?;
    text(vm, &format::exponential(number, defined(args.get(0)).map(|_| digits)))
}

/// §21.1.3.3 Number.prototype.toFixed.
fn to_fixed(vm: &mut Vm, args: Args) -> JsResult {
    let (number, digits) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    let digits = within(vm, digits, 0..=100, "number of digits")?;
    if number.abs() < 1e21 { text(vm, &format::fixed(number, digits)) } else { Ok(vm.number_to_string(number).into()) }
}

/// §21.1.3.5 Number.prototype.toPrecision.
fn to_precision(vm: &mut Vm, args: Args) -> JsResult {
    let (number, digits) = (this_number(vm, args)?, vm.to_integer(args.get(0))?);
    if args.get(0).is_undefined() || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    text(vm, &format::precision(number, within(vm, digits, 1..=100, "precision")?))
}

/// §21.1.3.6 Number.prototype.toString.
fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let (number, radix) = (this_number(vm, args)?, to_radix(vm, args.get(0))?);
    if radix == 10 || !number.is_finite() {
        Ok(vm.number_to_string(number).into())
    } else {
        text(vm, &format::in_radix(number, radix))
    }
}
