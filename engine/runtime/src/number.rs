//! Operations on doubles that need no VM. The constant folder uses the same ones.

use crate::Chars;
use std::cmp::Ordering;

/// ToInt32.
#[inline]
pub fn to_int32(number: f64) -> i32 {
    const TWO_TO_63: f64 = 9_223_372_036_854_775_808.0;
    if number.abs() < TWO_TO_63 { number as i64 as i32 } else { libm::fmod(number, 4_294_967_296.0) as i64 as i32 }
}

/// Number::remainder.
#[inline]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    let (left, right) = (dividend as i64, divisor as i64);
    if left > 0
        && right > 0
        && left < i64::MAX
        && right < i64::MAX
        && left as f64 == dividend
        && right as f64 == divisor
    {
        return (left % right) as f64;
    }
    let result = libm::fmod(dividend, divisor);
    if result.is_nan() { f64::NAN } else { result }
}

/// Number::exponentiate.
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || (base.abs() == 1.0 && exponent.is_infinite()) {
        f64::NAN
    } else {
        libm::pow(base, exponent)
    }
}

/// `Math.exp`. The library's result for 1 is one bit off `Math.E`, which programs compare it with.
pub fn exp(number: f64) -> f64 {
    if number == 1.0 { std::f64::consts::E } else { libm::exp(number) }
}

/// `Math.round`.
#[inline]
pub fn round(number: f64) -> f64 {
    let up = number.ceil();
    if up - 0.5 > number { up - 1.0 } else { up }
}

/// `Math.max` of two.
#[inline]
pub fn max(left: f64, right: f64) -> f64 {
    match left.partial_cmp(&right) {
        None => f64::NAN,
        Some(Ordering::Less) => right,
        Some(Ordering::Greater) => left,
        // Of two zeroes, the positive one.
        Some(Ordering::Equal) => f64::from_bits(left.to_bits() & right.to_bits()),
    }
}

/// `Math.min` of two.
#[inline]
pub fn min(left: f64, right: f64) -> f64 {
    -max(-left, -right)
}

/// ToUint8Clamp.
pub fn to_uint8_clamp(number: f64) -> u8 {
    number.round_ties_even() as u8
}

/// WhiteSpace or LineTerminator.
#[inline]
pub fn is_white_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 0x20 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

/// The text without surrounding white space, if it is all ASCII, split into a radix and what follows its prefix.
pub(crate) fn numeric_text(chars: Chars) -> Option<(u32, String)> {
    let start = chars.iter().take_while(|&unit| is_white_space(unit)).count();
    let end = chars.len() - chars.iter().rev().take_while(|&unit| is_white_space(unit)).count();
    let text = chars.slice(start..end.max(start)).to_rust_string();
    let radix = match text.as_bytes() {
        _ if !text.is_ascii() => return None,
        [b'0', b'x' | b'X', _, ..] => 16,
        [b'0', b'o' | b'O', _, ..] => 8,
        [b'0', b'b' | b'B', _, ..] => 2,
        _ => return Some((10, text)),
    };
    text[2..].chars().all(|digit| digit.is_digit(radix)).then(|| (radix, text[2..].to_owned()))
}

/// StringToNumber (7.1.4.1.1).
pub fn from_string(chars: Chars) -> f64 {
    let parsed = numeric_text(chars).and_then(|(radix, text)| match text.as_str() {
        _ if radix != 10 => num_traits::ToPrimitive::to_f64(&num_bigint::BigUint::parse_bytes(text.as_bytes(), radix)?),
        "" => Some(0.0),
        "Infinity" | "+Infinity" => Some(f64::INFINITY),
        "-Infinity" => Some(f64::NEG_INFINITY),
        _ => text.bytes().all(|byte| b"0123456789+-.eE".contains(&byte)).then(|| text.parse().ok())?,
    });
    parsed.unwrap_or(f64::NAN)
}

/// The next number of a SplitMix64 sequence.
pub fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}
