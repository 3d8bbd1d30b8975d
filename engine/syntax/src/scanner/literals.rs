//! Numbers, strings, templates and regular expressions.

use super::{ASCII_WORD_PART, INVALID_TOKEN, Scanner, T, is_word_part, is_word_start};
use crate::error::{Result, SyntaxError, fail};
use crate::text::{decode, line_terminator, push_code_point};

/// The text of a template from its start or a `}` to its end or a `${`.
pub(crate) struct TemplatePart {
    /// An error only where the template has no tag.
    pub cooked: Result<Vec<u16>>,
    pub raw: Vec<u16>,
    pub is_last: bool,
}

/// The value of binary, octal or hexadecimal digits, rounded once.
fn power_of_two_value(digits: &[u8], radix: u32) -> f64 {
    let bits = radix.trailing_zeros();
    let (mut mantissa, mut exponent) = (0u64, 0i32);
    for digit in digits.iter().filter_map(|&byte| char::from(byte).to_digit(radix)) {
        if mantissa >> (64 - bits) == 0 {
            mantissa = mantissa << bits | u64::from(digit);
        } else {
            mantissa |= u64::from(digit != 0);
            exponent = (exponent + bits as i32).min(2048);
        }
    }
    mantissa as f64 * 2f64.powi(exponent)
}

fn decimal_value(text: &[u8]) -> f64 {
    if text.len() < 16 && text.iter().all(u8::is_ascii_digit) {
        return text.iter().fold(0u64, |value, digit| value * 10 + u64::from(digit - b'0')) as f64;
    }
    let plain: String = text.iter().filter(|&&byte| byte != b'_').map(|&byte| char::from(byte)).collect();
    plain.parse().expect("the scanner took only a decimal literal")
}

fn radix_of(literal: &[u8]) -> u32 {
    match literal {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => 10,
    }
}

impl<'s> Scanner<'s> {
    fn digit(&self, offset: usize, radix: u32) -> Option<u32> {
        char::from(self.byte(offset)).to_digit(radix)
    }

    /// One or more digits, with separators between them.
    fn digits(&mut self, radix: u32) -> Result<()> {
        if self.digit(0, radix).is_none() {
            return fail(self.token.start, INVALID_TOKEN);
        }
        while self.digit(0, radix).is_some() {
            self.at += 1;
            if self.byte(0) == b'_' {
                if self.digit(1, radix).is_none() {
                    return fail(self.at as u32, "Numeric separators are only allowed between two digits");
                }
                self.at += 1;
            }
        }
        Ok(())
    }

    pub(super) fn number(&mut self) -> Result<T> {
        let start = self.at;
        let mut radix = radix_of(&self.source[start..]);
        if radix != 10 {
            self.at += 2;
            self.digits(radix)?;
        } else if self.byte(0) == b'0' {
            while self.byte(0).is_ascii_digit() {
                self.at += 1;
            }
            self.token.legacy_octal = self.at > start + 1;
            if self.token.legacy_octal && self.source[start..self.at].iter().all(|&digit| digit < b'8') {
                radix = 8;
            }
        } else if self.byte(0) != b'.' {
            self.digits(10)?;
        }
        let kind = if self.byte(0) == b'n' && !self.token.legacy_octal {
            self.take(1, T::BigInt)
        } else if radix == 10 {
            self.fraction_and_exponent()?;
            self.token.number = decimal_value(&self.source[start..self.at]);
            T::Number
        } else {
            let prefix = if self.token.legacy_octal { 1 } else { 2 };
            self.token.number = power_of_two_value(&self.source[start + prefix..self.at], radix);
            T::Number
        };
        let runs_on = match self.byte(0) {
            0x80.. => char::from_u32(decode(self.source, self.at).0).is_some_and(is_word_start),
            byte => byte == b'\\' || ASCII_WORD_PART[usize::from(byte)],
        };
        if runs_on { fail(self.token.start, INVALID_TOKEN) } else { Ok(kind) }
    }

    fn fraction_and_exponent(&mut self) -> Result<()> {
        if self.byte(0) == b'.' {
            self.at += 1;
            if self.byte(0).is_ascii_digit() {
                self.digits(10)?;
            }
        }
        if matches!(self.byte(0), b'e' | b'E') {
            self.at += if matches!(self.byte(1), b'+' | b'-') { 2 } else { 1 };
            self.digits(10)?;
        }
        Ok(())
    }

    /// The digits and radix of the current BigInt token.
    pub fn bigint_value(&self) -> (String, u32) {
        let literal = self.text(self.token.start, self.token.end - 1);
        let radix = radix_of(literal);
        let digits = &literal[if radix == 10 { 0 } else { 2 }..];
        (digits.iter().filter(|&&byte| byte != b'_').map(|&byte| char::from(byte)).collect(), radix)
    }

    /// Checks a string and finds its end. Most are never asked for their value.
    pub(super) fn string(&mut self, quote: u8) -> Result<T> {
        self.at += 1;
        loop {
            match self.source.get(self.at) {
                None | Some(b'\n' | b'\r') => return fail(self.token.start, INVALID_TOKEN),
                Some(b'\\') => {
                    self.token.escaped = true;
                    self.escape()?;
                }
                Some(&byte) if byte == quote => return Ok(self.take(1, T::String)),
                Some(_) => self.at += 1,
            }
        }
    }

    /// The value of the current string token.
    pub fn string_value(&mut self) -> Vec<u16> {
        let end = self.token.end as usize;
        self.at = self.token.start as usize + 1;
        let mut units = Vec::with_capacity(end - self.at);
        while self.at < end - 1 {
            let point = match self.byte(0) {
                b'\\' => self.escape().expect("the string has been checked"),
                _ => Some(self.code_point()),
            };
            if let Some(point) = point {
                push_code_point(&mut units, point);
            }
        }
        self.at = end;
        units
    }

    fn code_point(&mut self) -> u32 {
        let (point, length) = decode(self.source, self.at);
        self.at += length;
        point
    }

    /// From a backslash. A line continuation has no value.
    fn escape(&mut self) -> Result<Option<u32>> {
        let start = self.at as u32;
        self.at += 1;
        if self.at == self.source.len() {
            return fail(start, INVALID_TOKEN);
        }
        if let Some(length) = line_terminator(self.source, self.at) {
            self.at += length;
            return Ok(None);
        }
        let point = self.code_point();
        let invalid = |what| SyntaxError::new(start, format!("Invalid {what} escape sequence"));
        Ok(Some(match u8::try_from(point).unwrap_or(0) {
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            b'x' => self.hex_digits(2).ok_or_else(|| invalid("hexadecimal"))?,
            b'u' => self.unicode_escape().ok_or_else(|| invalid("Unicode"))?,
            b'0' if !self.byte(0).is_ascii_digit() => 0,
            first @ b'0'..=b'7' => {
                self.token.legacy_octal = true;
                let mut value = u32::from(first - b'0');
                for _ in 0..if first < b'4' { 2 } else { 1 } {
                    let Some(digit) = self.digit(0, 8) else { break };
                    value = value * 8 + digit;
                    self.at += 1;
                }
                value
            }
            b'8' | b'9' => {
                self.token.legacy_octal = true;
                point
            }
            _ => point,
        }))
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let value = (0..count).try_fold(0, |value, offset| Some(value * 16 + self.digit(offset, 16)?))?;
        self.at += count;
        Some(value)
    }

    /// From after `\u`.
    pub(super) fn unicode_escape(&mut self) -> Option<u32> {
        if self.byte(0) != b'{' {
            return self.hex_digits(4);
        }
        self.at += 1;
        let mut value = self.hex_digits(1)?;
        while self.byte(0) != b'}' {
            value = Some(value * 16 + self.hex_digits(1)?).filter(|&value| value <= 0x10FFFF)?;
        }
        self.at += 1;
        Some(value)
    }

    /// Reads on from the current `` ` `` or `}`, and moves to the token after the part.
    pub fn template_part(&mut self) -> Result<TemplatePart> {
        let start = self.at;
        let (mut cooked, mut error) = (Vec::new(), None);
        let is_last = loop {
            let position = self.at as u32;
            match self.source.get(self.at) {
                None => return fail(self.token.start, "Unterminated template literal"),
                Some(b'`') => break true,
                Some(b'$') if self.byte(1) == b'{' => break false,
                Some(b'\\') => match self.escape() {
                    Ok(_) if self.token.legacy_octal => {
                        error.get_or_insert_with(|| {
                            SyntaxError::new(position, "Octal escape sequences are not allowed in template strings")
                        });
                    }
                    Ok(Some(point)) => push_code_point(&mut cooked, point),
                    Ok(None) => {}
                    Err(invalid) => _ = error.get_or_insert(invalid),
                },
                Some(b'\r') => {
                    self.at += if self.byte(1) == b'\n' { 2 } else { 1 };
                    cooked.push(b'\n'.into());
                }
                Some(_) => push_code_point(&mut cooked, self.code_point()),
            }
        };
        let mut raw = crate::text::to_utf16(&self.source[start..self.at]);
        let mut after_return = false;
        raw.retain_mut(|unit| {
            let keep = !(after_return && *unit == 10);
            after_return = *unit == 13;
            if after_return {
                *unit = 10;
            }
            keep
        });
        self.seek(self.at as u32 + if is_last { 1 } else { 2 });
        Ok(TemplatePart { cooked: error.map_or(Ok(cooked), Err), raw, is_last })
    }

    /// Reads the current `/` or `/=` again as a regular expression, and moves to the token after it.
    pub fn regexp(&mut self) -> Result<(&'s [u8], &'s [u8])> {
        let start = self.token.start;
        self.at = start as usize + 1;
        let (mut in_class, mut escaped) = (false, false);
        loop {
            if self.at == self.source.len() || line_terminator(self.source, self.at).is_some() {
                return fail(start, "Invalid regular expression: missing /");
            }
            match self.byte(0) {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => break,
                _ => {}
            }
            self.at += 1;
        }
        let slash = self.at as u32;
        self.at += 1;
        while self.at < self.source.len() && char::from_u32(decode(self.source, self.at).0).is_some_and(is_word_part) {
            self.code_point();
        }
        let end = self.at as u32;
        self.seek(end);
        Ok((self.text(start + 1, slash), self.text(slash + 1, end)))
    }
}
