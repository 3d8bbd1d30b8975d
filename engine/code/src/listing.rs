//! Machine code as text.

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, OpKind};

/// Each instruction's offset and text. Addresses, which change from run to run, are left out.
pub fn disassemble(bytes: &[u8]) -> Vec<(u32, String)> {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    let describe = |instruction: iced_x86::Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        let is_address = instruction.op1_kind() == OpKind::Immediate64 && instruction.immediate64() >> 47 == 0;
        if let Some((start, _)) = text.split_once(',').filter(|_| is_address) {
            text = format!("{start},address");
        }
        (instruction.ip() as u32, text)
    };
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().map(describe).collect()
}
