//! BigInt (§21.2).

use num_bigint::{BigInt as Big, Sign};
use num_traits::FromPrimitive;
use t8_runtime::{Args, BigInt, Gc, Hint, JsResult, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::number::{format, is_integral, to_radix};
use crate::operations::{incompatible, text, to_index};

pub fn install(vm: &Vm) {
    Builtin::constructor(vm, "BigInt", 1, construct, WellKnown::BigIntPrototype)
        .method("asIntN", 2, |vm, args| truncate(vm, args, true))
        .method("asUintN", 2, |vm, args| truncate(vm, args, false));
    Builtin::prototype(vm, WellKnown::BigIntPrototype)
        .method("toLocaleString", 0, |vm, args| {
            let digits = this_bigint(vm, args).and_then(|bigint| vm.to_string(bigint.into()))?;
            text(vm, &format::grouped(&digits.to_rust_string(vm)))
        })
        .method("toString", 0, to_string)
        .method("valueOf", 0, |vm, args| this_bigint(vm, args).map(Value::from))
        .tag("BigInt");
}

/// §21.2.1.1 BigInt.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    if !args.new_target().is_undefined() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = vm.to_primitive(args.get(0), Hint::Number)?;
    let Some(number) = primitive.as_number() else { return vm.to_bigint(primitive).map(Value::from) };
    match Big::from_f64(number).filter(|_| is_integral(number)) {
        Some(big) => vm.new_bigint(&big).map(Value::from),
        None => Err(vm.range_error(format!("{} is not an integer", vm.describe(primitive)))),
    }
}

/// §21.2.2.1 BigInt.asIntN and §21.2.2.2 BigInt.asUintN.
fn truncate(vm: &mut Vm, args: Args, signed: bool) -> JsResult {
    let (bits, bigint) = (to_index(vm, args.get(0), "number of bits")?, vm.to_bigint(args.get(1))?);
    if vm.config.fast_paths && (1..=64).contains(&bits) {
        let (top, spare) = (bigint.low << (64 - bits), 64 - bits);
        let result =
            if signed { vm.bigint_from_i64(top >> spare) } else { vm.new_bigint(&(top as u64 >> spare).into())? };
        return Ok(result.into());
    }
    let big = bigint.to_big();
    if bits > big.bits() && (signed || big.sign() != Sign::Minus) {
        return Ok(bigint.into());
    }
    vm.check_bigint_bits(bits)?;
    vm.charge(bits / 64)?;
    let modulus = Big::from(1) << bits;
    let low: Big = big & (&modulus - 1);
    vm.new_bigint(&if signed && bits > 0 && low.bit(bits - 1) { low - modulus } else { low }).map(Value::from)
}

fn this_bigint(vm: &Vm, args: Args) -> JsResult<Gc<BigInt>> {
    args.this().unwrapped().as_bigint().ok_or_else(|| incompatible(vm, args.this(), "a BigInt"))
}

/// §21.2.3.3 BigInt.prototype.toString.
fn to_string(vm: &mut Vm, args: Args) -> JsResult {
    let (big, radix) = (this_bigint(vm, args)?.to_big(), to_radix(vm, args.get(0))?);
    vm.charge(big.bits())?;
    text(vm, &big.to_str_radix(radix))
}
