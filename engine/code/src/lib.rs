//! What every compiler needs to make machine code: executable memory, an assembler layer and a disassembler.

mod listing;
mod memory;
pub mod x64;

pub use listing::disassemble;
pub use memory::MachineCode;
