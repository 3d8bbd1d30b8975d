//! Machine code as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use std::fmt::Write;

/// One instruction a line, with each of `notes` (an offset and a text, ascending) above the code that it describes.
pub fn disassemble(bytes: &[u8], notes: &[(u32, String)]) -> String {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    let (mut text, mut notes) = (String::new(), notes.iter().peekable());
    for instruction in Decoder::new(64, bytes, DecoderOptions::NONE) {
        while let Some((_, note)) = notes.next_if(|&&(offset, _)| u64::from(offset) <= instruction.ip()) {
            _ = writeln!(text, "        -- {note}");
        }
        _ = write!(text, "{:>#6x}  ", instruction.ip());
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    text
}
