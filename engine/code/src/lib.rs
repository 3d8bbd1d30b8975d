//! What every compiler needs to make machine code: executable memory, an assembler layer and a disassembler.
#![allow(clippy::useless_conversion, reason = "dynasm converts each register number that it is given")]

mod assembler;
mod listing;
mod memory;
pub mod x64;

pub use listing::disassemble;
pub use memory::MachineCode;
