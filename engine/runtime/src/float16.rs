//! IEEE 754 binary16.

pub fn to_f64(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => libm::ldexp(fraction, -24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => return f64::NAN,
        _ => libm::ldexp(1024.0 + fraction, exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

/// Rounds to nearest, ties to even, in one step.
pub fn from_f64(number: f64) -> u16 {
    if number.is_nan() {
        return 0x7e00;
    }
    let magnitude = number.abs().min(65536.0);
    let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(-14);
    // A fraction that rounds up to the next power of two carries into the exponent, as far as infinity.
    let significand = libm::ldexp(magnitude, 10 - exponent).round_ties_even() as u16;
    u16::from(number.is_sign_negative()) << 15 | ((((exponent + 14) as u16) << 10) + significand)
}
