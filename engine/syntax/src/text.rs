//! Source text is WTF-8: UTF-8 that may also hold lone surrogates, as the argument of `eval` can.

/// The code point that starts at `at`, and its length in bytes. A malformed byte reads as U+FFFD.
pub(crate) fn decode(text: &[u8], at: usize) -> (u32, usize) {
    let first = text[at];
    let (length, bits) = match first {
        0..0x80 => return (first.into(), 1),
        0xC2..0xE0 => (2, first & 0x1F),
        0xE0..0xF0 => (3, first & 0x0F),
        0xF0..0xF5 => (4, first & 0x07),
        _ => return (0xFFFD, 1),
    };
    match text.get(at + 1..at + length) {
        Some(rest) if rest.iter().all(|byte| byte & 0xC0 == 0x80) => {
            let point = rest.iter().fold(u32::from(bits), |point, byte| point << 6 | u32::from(byte & 0x3F));
            if (0x80..=0x10FFFF).contains(&point) { (point, length) } else { (0xFFFD, 1) }
        }
        _ => (0xFFFD, 1),
    }
}

pub(crate) fn push_code_point(units: &mut Vec<u16>, point: u32) {
    match point.checked_sub(0x10000) {
        None => units.push(point as u16),
        Some(high) => units.extend([0xD800 | (high >> 10) as u16, 0xDC00 | (high & 0x3FF) as u16]),
    }
}

/// Source text as the code units of a JavaScript string.
pub fn to_utf16(text: &[u8]) -> Vec<u16> {
    let mut units = Vec::with_capacity(text.len());
    let mut at = 0;
    while at < text.len() {
        let (point, length) = decode(text, at);
        push_code_point(&mut units, point);
        at += length;
    }
    units
}

/// The code units of a JavaScript string as source text.
pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let mut text = Vec::new();
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(lone) => {
                let unit = lone.unpaired_surrogate();
                text.extend([0xED, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8]);
            }
        }
    }
    text
}

/// The length in bytes of the line terminator at `at`, if there is one. CR LF counts as one.
pub(crate) fn line_terminator(text: &[u8], at: usize) -> Option<usize> {
    match text.get(at..)? {
        [b'\r', b'\n', ..] => Some(2),
        [b'\r' | b'\n', ..] => Some(1),
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => Some(3),
        _ => None,
    }
}

/// Where a byte offset is, as a person counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// From 1.
    pub line: u32,
    /// From 1, in UTF-16 code units.
    pub column: u32,
    /// The bytes of the line, without its terminator.
    pub line_range: std::ops::Range<usize>,
}

/// The start of every line of a text.
#[derive(Clone, Debug)]
pub struct LineIndex(Vec<u32>);

impl LineIndex {
    pub fn new(text: &[u8]) -> Self {
        let mut at = if text.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
        let mut starts = vec![at as u32];
        while at < text.len() {
            let terminator = line_terminator(text, at);
            at += terminator.unwrap_or(1);
            starts.extend(terminator.map(|_| at as u32));
        }
        Self(starts)
    }

    /// Finds `position` in `text`, which is the text that was indexed.
    pub fn locate(&self, text: &[u8], position: u32) -> Location {
        let line = self.0.partition_point(|&start| start <= position).max(1);
        let start = self.0[line - 1] as usize;
        let end = (start..text.len()).find(|&at| line_terminator(text, at).is_some()).unwrap_or(text.len());
        let column = to_utf16(&text[start..(position as usize).clamp(start, end)]).len() as u32 + 1;
        Location { line: line as u32, column, line_range: start..end }
    }
}
