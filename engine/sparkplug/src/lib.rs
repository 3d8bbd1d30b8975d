//! Sparkplug: one pass from bytecode to machine code, on the interpreter's own frame.
//!
//! Each bytecode becomes a fast path, if it has one, in front of the helper call that does all of it. The code
//! records the same feedback as the interpreter, so a frame can move between the two at any instruction.
//!
//! | register | holds |
//! |---|---|
//! | `rbx`, `rbp` | the VM and the frame |
//! | `r12` | the accumulator |
//! | `r13` | the feedback vector |
//! | `r14` | the tag of a Smi |
#![allow(clippy::useless_conversion, reason = "dynasm converts each register number that it is given")]

macro_rules! emit {
    ($compiler:expr; $($code:tt)*) => {
        t8_code::asm!($compiler.assembler; .alias acc, r12; .alias acc32, r12d; .alias feedback, r13; .alias tag, r14; $($code)*)
    };
}

mod access;
mod compiler;
mod control;
mod entries;
mod operators;

pub use compiler::compile;
pub use entries::BaselineCode;
