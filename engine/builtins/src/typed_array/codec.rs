//! Decodes base64 and hexadecimal with the standard's rules for white space, partial chunks and short targets.

/// What to do with a last chunk of fewer than four characters.
#[derive(Clone, Copy, PartialEq)]
pub enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

/// The bytes decoded before the end, the limit or an error.
#[derive(Default)]
pub struct Decoded {
    pub bytes: Vec<u8>,
    /// How many code units gave those bytes.
    pub read: usize,
    pub is_malformed: bool,
}

fn sextet(unit: u16, url_safe: bool) -> Option<u32> {
    let byte = u8::try_from(unit).ok()?;
    Some(u32::from(match (byte, url_safe) {
        (b'A'..=b'Z', _) => byte - b'A',
        (b'a'..=b'z', _) => byte - b'a' + 26,
        (b'0'..=b'9', _) => byte - b'0' + 52,
        (b'+', false) | (b'-', true) => 62,
        (b'/', false) | (b'_', true) => 63,
        _ => return None,
    }))
}

/// FromBase64.
pub fn decode_base64(text: &[u16], url_safe: bool, last_chunk: LastChunk, max_length: usize) -> Decoded {
    let mut decoded = Decoded::default();
    decoded.is_malformed = decoded.read_base64(text, url_safe, last_chunk, max_length).is_none();
    decoded
}

impl Decoded {
    fn read_base64(&mut self, text: &[u16], url_safe: bool, last_chunk: LastChunk, max_length: usize) -> Option<()> {
        const PADDING: u16 = b'=' as u16;
        let is_space = |unit: u16| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_whitespace());
        let mut units = text.iter().copied().enumerate().filter(|&(_, unit)| !is_space(unit));
        let (mut chunk, mut length) = (0, 0);
        let mut padded = false;
        while self.bytes.len() < max_length {
            match units.next() {
                Some((_, PADDING)) if length >= 2 => {
                    let rest: Vec<u16> = units.by_ref().take(2).map(|(_, unit)| unit).collect();
                    match (length, &rest[..]) {
                        (2, [PADDING]) | (3, []) => padded = true,
                        (2, []) if last_chunk == LastChunk::StopBeforePartial => return Some(()),
                        _ => return None,
                    }
                }
                Some((index, unit)) => {
                    (chunk, length) = (chunk << 6 | sextet(unit, url_safe)?, length + 1);
                    if length - 1 > max_length - self.bytes.len() {
                        return Some(());
                    }
                    if length == 4 {
                        self.bytes.extend(&chunk.to_be_bytes()[1..]);
                        (chunk, length, self.read) = (0, 0, index + 1);
                    }
                }
                None => {
                    if length > 0 {
                        let bytes = (chunk << (32 - 6 * length)).to_be_bytes();
                        match last_chunk {
                            LastChunk::StopBeforePartial if !padded => return Some(()),
                            LastChunk::Strict if !padded || bytes[length - 1] != 0 => return None,
                            _ if length == 1 => return None,
                            _ => self.bytes.extend(&bytes[..length - 1]),
                        }
                    }
                    self.read = text.len();
                    break;
                }
            }
        }
        Some(())
    }
}

/// FromHex.
pub fn decode_hex(text: &[u16], max_length: usize) -> Decoded {
    if text.len() % 2 == 1 {
        return Decoded { is_malformed: true, ..Decoded::default() };
    }
    let pairs = text.chunks(2).take(max_length);
    let bytes: Vec<u8> = pairs.clone().map_while(|pair| Some(crate::global::uri::hex_value(pair, 2)? as u8)).collect();
    Decoded { read: 2 * bytes.len(), is_malformed: bytes.len() < pairs.len(), bytes }
}
