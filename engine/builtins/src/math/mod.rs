//! Math (§21.3). Every inexact function comes from one library, so that results do not depend on the host.

mod exact_sum;

use std::f64::consts;

use t8_runtime::{Args, JsResult, Value, Vm, float16, number};

use crate::define::Builtin;
use crate::operations::{for_each_of, incompatible};
use exact_sum::ExactSum;

pub fn install(vm: &Vm) {
    Builtin::namespace(vm, "Math")
        .constant("E", consts::E)
        .constant("LN10", consts::LN_10)
        .constant("LN2", consts::LN_2)
        .constant("LOG10E", consts::LOG10_E)
        .constant("LOG2E", consts::LOG2_E)
        .constant("PI", consts::PI)
        .constant("SQRT1_2", consts::FRAC_1_SQRT_2)
        .constant("SQRT2", consts::SQRT_2)
        .method("abs", 1, |vm, args| unary(vm, args, f64::abs))
        .method("acos", 1, |vm, args| unary(vm, args, libm::acos))
        .method("acosh", 1, |vm, args| unary(vm, args, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }))
        .method("asin", 1, |vm, args| unary(vm, args, libm::asin))
        .method("asinh", 1, |vm, args| unary(vm, args, libm::asinh))
        .method("atan", 1, |vm, args| unary(vm, args, libm::atan))
        .method("atanh", 1, |vm, args| unary(vm, args, libm::atanh))
        .method("atan2", 2, |vm, args| binary(vm, args, libm::atan2))
        .method("cbrt", 1, |vm, args| unary(vm, args, libm::cbrt))
        .method("ceil", 1, |vm, args| rounding(vm, args, f64::ceil))
        .method("clz32", 1, |vm, args| Ok(vm.to_int32(args.get(0))?.leading_zeros().into()))
        .method("cos", 1, |vm, args| unary(vm, args, libm::cos))
        .method("cosh", 1, |vm, args| unary(vm, args, libm::cosh))
        .method("exp", 1, |vm, args| unary(vm, args, number::exp))
        .method("expm1", 1, |vm, args| unary(vm, args, libm::expm1))
        .method("f16round", 1, |vm, args| unary(vm, args, |x| float16::to_f64(float16::from_f64(x))))
        .method("floor", 1, |vm, args| rounding(vm, args, f64::floor))
        .method("fround", 1, |vm, args| unary(vm, args, |x| f64::from(x as f32)))
        .method("hypot", 2, |vm, args| fold(vm, args, 0.0, libm::hypot))
        .method("imul", 2, |vm, args| Ok(vm.to_int32(args.get(0))?.wrapping_mul(vm.to_int32(args.get(1))?).into()))
        .method("log", 1, |vm, args| unary(vm, args, libm::log))
        .method("log1p", 1, |vm, args| unary(vm, args, libm::log1p))
        .method("log10", 1, |vm, args| unary(vm, args, libm::log10))
        .method("log2", 1, |vm, args| unary(vm, args, libm::log2))
        .method("max", 2, |vm, args| fold(vm, args, f64::NEG_INFINITY, number::max))
        .method("min", 2, |vm, args| fold(vm, args, f64::INFINITY, number::min))
        .method("pow", 2, |vm, args| binary(vm, args, number::power))
        .method("random", 0, |vm, _| Ok(vm.random().into()))
        .method("round", 1, |vm, args| rounding(vm, args, number::round))
        .method("sign", 1, |vm, args| unary(vm, args, |x| if x == 0.0 { x } else { x.signum() }))
        .method("sin", 1, |vm, args| unary(vm, args, libm::sin))
        .method("sinh", 1, |vm, args| unary(vm, args, libm::sinh))
        .method("sqrt", 1, |vm, args| unary(vm, args, f64::sqrt))
        .method("sumPrecise", 1, sum_precise)
        .method("tan", 1, |vm, args| unary(vm, args, libm::tan))
        .method("tanh", 1, |vm, args| unary(vm, args, libm::tanh))
        .method("trunc", 1, |vm, args| rounding(vm, args, f64::trunc));
}

#[inline]
fn unary(vm: &mut Vm, args: Args, function: fn(f64) -> f64) -> JsResult {
    Ok(function(vm.to_number(args.get(0))?).into())
}

#[inline]
fn rounding(vm: &mut Vm, args: Args, function: fn(f64) -> f64) -> JsResult {
    if args.get(0).is_int() && vm.config.fast_paths { Ok(args.get(0)) } else { unary(vm, args, function) }
}

#[inline]
fn binary(vm: &mut Vm, args: Args, function: fn(f64, f64) -> f64) -> JsResult {
    Ok(function(vm.to_number(args.get(0))?, vm.to_number(args.get(1))?).into())
}

#[inline]
fn fold(vm: &mut Vm, args: Args, initial: f64, combine: fn(f64, f64) -> f64) -> JsResult {
    args.values().iter().try_fold(initial, |result, &value| Ok(combine(result, vm.to_number(value)?))).map(Value::from)
}

/// §21.3.2.34 Math.sumPrecise.
fn sum_precise(vm: &mut Vm, args: Args) -> JsResult {
    let mut sum = ExactSum::default();
    for_each_of(vm, args.get(0), &mut |vm, term| {
        term.as_number().map(|term| sum.add(term)).ok_or_else(|| incompatible(vm, term, "a number"))
    })?;
    Ok(sum.rounded().into())
}
