//! Turbofan: every pass, and Cranelift for instruction selection and register allocation.

mod target;
mod translate;

pub use target::emit;

use t8_passes::*;

pub const PASSES: &[Step] = &[
    ELIMINATE_LOADS,
    UNTAG_PHIS,
    FOLD_CONSTANTS,
    NUMBER_VALUES,
    ELIMINATE_LOADS,
    REMOVE_DEAD_CODE,
    ANALYSE_ESCAPES,
    UNTAG_PHIS,
    FOLD_CONSTANTS,
    NUMBER_VALUES,
    REMOVE_DEAD_CODE,
    TRUNCATE_CHECKED,
    TYPE,
    ANALYSE_RANGES,
    TRUNCATE_FLOATS,
    FOLD_CONSTANTS,
    REMOVE_DEAD_CODE,
];

/// TurboProp is the same back end after only these.
pub const TURBOPROP_PASSES: &[Step] = &[UNTAG_PHIS, FOLD_CONSTANTS, NUMBER_VALUES, REMOVE_DEAD_CODE];
