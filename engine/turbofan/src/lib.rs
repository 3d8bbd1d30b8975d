//! Turbofan: every pass, and Cranelift for instruction selection and register allocation.
#![allow(clippy::useless_conversion, reason = "dynasm converts each register number that it is given")]

mod reuse;
mod stubs;
mod target;
mod translate;

use t8_lowering::{Emitted, Program};
use t8_passes::*;

pub const PASSES: &[Step] = &[
    TRUNCATE_CHECKED,
    ELIMINATE_LOADS,
    UNTAG_PHIS,
    FOLD_CONSTANTS,
    NUMBER_VALUES,
    REMOVE_DEAD_CODE,
    THREAD_JUMPS,
    REMOVE_POLLS,
    ELIMINATE_LOADS,
    ANALYSE_ESCAPES,
    UNTAG_PHIS.if_loads_went(),
    FOLD_CONSTANTS.if_loads_went(),
    NUMBER_VALUES.if_loads_went(),
    REMOVE_DEAD_CODE.if_loads_went(),
    TYPE,
    ANALYSE_RANGES,
    TRUNCATE_FLOATS,
    FOLD_CONSTANTS,
    REMOVE_POLLS,
    REMOVE_DEAD_CODE,
];

/// TurboProp is the same back end after only these.
pub const TURBOPROP_PASSES: &[Step] = &[UNTAG_PHIS, FOLD_CONSTANTS, NUMBER_VALUES, REMOVE_DEAD_CODE];

/// With `is_hasty`, registers are allocated in a single pass and equal programs are compiled once: the code is slower,
/// but is made several times as fast. The program is left with placeholders for its addresses.
pub fn emit(program: &mut Program, is_hasty: bool) -> Emitted {
    let addresses = reuse::take_addresses(program);
    let compile = || target::compile(program, is_hasty);
    let template = if is_hasty { reuse::cached(program, compile) } else { compile().into() };
    stubs::finish(program, &template, reuse::with_addresses(&template, &addresses))
}
