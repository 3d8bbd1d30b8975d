//! Which characters are equal under the `i` flag.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;

use crate::char_set::CharSet;

pub const LONG_S: u32 = 0x17F;
pub const KELVIN_SIGN: u32 = 0x212A;

/// §22.2.2.7.3 Canonicalize.
pub fn canonicalize(point: u32, unicode: bool) -> u32 {
    let Some(character) = char::from_u32(point) else { return point };
    if unicode {
        return CaseMapper::new().simple_fold(character).into();
    }
    let mut upper = character.to_uppercase();
    match (upper.next(), upper.next()) {
        (Some(upper), None) if upper.len_utf16() == 1 && upper.is_ascii() == character.is_ascii() => upper.into(),
        _ => point,
    }
}

/// Every ordered pair of distinct characters with one canonical form, sorted.
fn equivalent_pairs(unicode: bool) -> Vec<(u32, u32)> {
    let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
    let mut by_form: Vec<_> = cased.map(|point| (canonicalize(point, unicode), point)).collect();
    by_form.sort();
    let mut pairs = Vec::new();
    for class in by_form.chunk_by(|a, b| a.0 == b.0) {
        for &(_, point) in class {
            pairs.extend(class.iter().filter(|other| other.1 != point).map(|other| (point, other.1)));
        }
    }
    pairs.sort();
    pairs
}

/// `set` with every character that equals one of its members when case is ignored.
pub fn close_over_case(set: &CharSet, unicode: bool) -> CharSet {
    static LEGACY: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| equivalent_pairs(false));
    static UNICODE: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| equivalent_pairs(true));

    let mut ranges = set.ranges().to_vec();
    for &(first, last) in set.ranges() {
        if last < 0x80 {
            // Most patterns are ASCII, and need not build the tables.
            for letter in (first as u8..=last as u8).filter(u8::is_ascii_alphabetic) {
                ranges.push((u32::from(letter ^ 0x20), u32::from(letter ^ 0x20)));
                match letter.to_ascii_lowercase() {
                    b'k' if unicode => ranges.push((KELVIN_SIGN, KELVIN_SIGN)),
                    b's' if unicode => ranges.push((LONG_S, LONG_S)),
                    _ => {}
                }
            }
        } else {
            let pairs: &[_] = if unicode { &UNICODE } else { &LEGACY };
            let inside = pairs[pairs.partition_point(|pair| pair.0 < first)..].iter().take_while(|pair| pair.0 <= last);
            ranges.extend(inside.filter(|pair| !(first..=last).contains(&pair.1)).map(|pair| (pair.1, pair.1)));
        }
    }
    CharSet::new(ranges)
}
