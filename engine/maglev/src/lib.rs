//! Maglev: a few cheap passes, and a back end that allocates registers while it emits code, in one walk.
#![allow(clippy::useless_conversion, reason = "dynasm converts each register number that it is given")]

mod edges;
mod instructions;
mod moves;
mod registers;
mod walk;

pub use walk::emit;

use t8_passes::*;

pub const PASSES: &[Step] = &[ELIMINATE_LOADS, UNTAG_PHIS, FOLD_CONSTANTS, NUMBER_VALUES, REMOVE_DEAD_CODE];
