//! Prints finite numbers with a chosen number of digits, or in another radix (§21.1.3).

/// A double has no more decimal digits than this, counting from the point or from its first digit.
const EXACT_DIGITS: usize = 1075;

/// Drops the last digit of `digits`, rounding half up, and says whether the carry made a new first digit.
fn round_off_last_digit(digits: &mut Vec<u8>) -> bool {
    if digits.pop().is_none_or(|dropped| dropped < b'5') {
        return false;
    }
    for digit in digits.iter_mut().rev() {
        if *digit < b'9' {
            *digit += 1;
            return false;
        }
        *digit = b'0';
    }
    digits.insert(0, b'1');
    true
}

fn digits_of(text: &str) -> Vec<u8> {
    text.bytes().filter(u8::is_ascii_digit).collect()
}

fn split_scientific(text: &str) -> (Vec<u8>, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    (digits_of(mantissa), exponent.parse().unwrap_or(0))
}

/// The first `count` digits of `value` and the exponent of the first.
///
/// Rust rounds ties to even and JavaScript rounds them up, so one more digit is printed, and all of them if it is a 5.
fn significant_digits(value: f64, count: usize) -> (Vec<u8>, i32) {
    let (mut digits, mut exponent) = split_scientific(&format!("{value:.count$e}"));
    if digits.ends_with(b"5") {
        (digits, exponent) = split_scientific(&format!("{value:.EXACT_DIGITS$e}"));
        digits.truncate(count + 1);
    }
    exponent += i32::from(round_off_last_digit(&mut digits));
    digits.truncate(count);
    (digits, exponent)
}

/// Writes the sign of `value`, then `digits` with a point before the last `fraction_length` of them.
fn with_point(value: f64, digits: &[u8], fraction_length: usize) -> String {
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    text.extend(std::iter::repeat_n('0', (fraction_length + 1).saturating_sub(digits.len())));
    text.extend(digits.iter().map(|&digit| char::from(digit)));
    if fraction_length > 0 {
        text.insert(text.len() - fraction_length, '.');
    }
    text
}

fn with_exponent(value: f64, digits: &[u8], exponent: i32) -> String {
    format!("{}e{exponent:+}", with_point(value, digits, digits.len() - 1))
}

/// §21.1.3.3 Number.prototype.toFixed, for magnitudes below 10²¹.
pub fn fixed(value: f64, fraction_length: usize) -> String {
    let mut digits = digits_of(&format!("{value:.*}", fraction_length + 1));
    if digits.ends_with(b"5") {
        digits = digits_of(&format!("{value:.EXACT_DIGITS$}"));
        digits.truncate(digits.len() - (EXACT_DIGITS - fraction_length - 1));
    }
    round_off_last_digit(&mut digits);
    with_point(value, &digits, fraction_length)
}

/// Commas between the thousands of a whole number.
pub fn grouped(whole: &str) -> String {
    let digits = whole.trim_start_matches('-');
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    whole[..whole.len() - digits.len()].to_owned() + &groups.join(",")
}

/// `-1,234.568`, as in the locale en-US.
pub fn locale(value: f64) -> String {
    let (sign, magnitude) = (if value.is_sign_negative() { "-" } else { "" }, value.abs());
    if !value.is_finite() {
        return if value.is_nan() { "NaN".to_owned() } else { format!("{sign}∞") };
    }
    let text = if magnitude.fract() == 0.0 { format!("{magnitude}.") } else { fixed(magnitude, 3) };
    let (whole, fraction) = text.split_once('.').unwrap_or_default();
    format!("{sign}{}.{}", grouped(whole), fraction.trim_end_matches('0')).trim_end_matches('.').to_owned()
}

/// §21.1.3.2 Number.prototype.toExponential.
pub fn exponential(value: f64, fraction_length: Option<usize>) -> String {
    let (digits, exponent) = match fraction_length {
        Some(length) => significant_digits(value, length + 1),
        None => split_scientific(&format!("{value:e}")),
    };
    with_exponent(value, &digits, exponent)
}

/// §21.1.3.5 Number.prototype.toPrecision.
pub fn precision(value: f64, count: usize) -> String {
    let (digits, exponent) = significant_digits(value, count);
    if (-6..count as i32).contains(&exponent) {
        with_point(value, &digits, (count as i32 - 1 - exponent) as usize)
    } else {
        with_exponent(value, &digits, exponent)
    }
}

/// §6.1.6.1.20 Number::toString, with as many digits as tell `value` from its neighbours.
pub fn in_radix(value: f64, radix: u32) -> String {
    let magnitude = value.abs();
    let fraction = fraction_digits(magnitude, radix);
    let whole = magnitude.trunc() + f64::from(u8::from(fraction.is_none()));
    let whole = <num_bigint::BigUint as num_traits::FromPrimitive>::from_f64(whole).unwrap_or_default();
    let mut digits = whole.to_str_radix(radix).into_bytes();
    let fraction = fraction.unwrap_or_default();
    digits.extend(fraction.iter().filter_map(|&digit| char::from_digit(digit, radix)).map(|digit| digit as u8));
    with_point(value, &digits, fraction.len())
}

/// The digits after the point, or `None` if they round up to one.
fn fraction_digits(magnitude: f64, radix: u32) -> Option<Vec<u32>> {
    let mut digits = Vec::new();
    let mut rest = magnitude.fract();
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(0f64.next_up());
    while rest >= tolerance {
        tolerance *= f64::from(radix);
        rest *= f64::from(radix);
        let digit = rest as u32;
        digits.push(digit);
        rest = rest.fract();
        let rounds_up = rest > 0.5 || rest == 0.5 && digit % 2 == 1;
        if rounds_up && rest + tolerance > 1.0 {
            let last = digits.iter().rposition(|&digit| digit + 1 < radix)?;
            digits.truncate(last + 1);
            digits[last] += 1;
            break;
        }
    }
    Some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_round_away_from_zero_and_near_ties_do_not() {
        assert_eq!([fixed(0.5, 0), fixed(-2.5, 0), fixed(1.005, 2), fixed(9.996, 2)], ["1", "-3", "1.00", "10.00"]);
        assert_eq!([precision(25.0, 1), precision(0.000_999_9, 2), precision(0.0, 3)], ["3e+1", "0.0010", "0.00"]);
        assert_eq!([exponential(1.25, Some(1)), exponential(-1234.5, None)], ["1.3e+0", "-1.2345e+3"]);
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!(
            [-1234.5678, 100.0, 1e21, 0.0001].map(locale),
            ["-1,234.568", "100", "1,000,000,000,000,000,000,000", "0"]
        );
    }

    #[test]
    fn other_radixes() {
        assert_eq!([in_radix(-255.5, 16), in_radix(0.1, 3)], ["-ff.8", "0.0022002200220022002200220022002201"]);
    }
}
