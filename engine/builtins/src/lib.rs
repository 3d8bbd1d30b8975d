//! The standard library. Each family of built-ins is a module with an `install` function.
//!
//! Section numbers are those of ECMA-262. A fast path stands in front of the specification's steps and is taken only
//! if `vm.config.fast_paths`, so that `reference` mode is a second opinion on it.

mod array;
mod bigint;
mod buffer;
mod collections;
mod date;
mod define;
mod disposable_stack;
mod error;
mod function;
mod global;
mod host_tasks;
mod iterator;
mod json;
mod math;
mod number;
mod object;
mod operations;
mod promise;
mod proxy;
mod reflect;
mod regexp;
mod string;
mod symbol;
mod typed_array;

use t8_runtime::Vm;

pub use array::callbacks::finish_callback_loop;
pub use buffer::{SharedBlock, detach_array_buffer, new_shared_array_buffer, set_can_block, shared_block};

const FAMILIES: &[fn(&Vm)] = &[
    object::install,
    function::install,
    global::install,
    error::install,
    symbol::install,
    number::install,
    bigint::install,
    math::install,
    date::install,
    string::install,
    regexp::install,
    array::install,
    buffer::install,
    typed_array::install,
    collections::install,
    json::install,
    iterator::install,
    promise::install,
    disposable_stack::install,
    reflect::install,
    proxy::install,
];

/// Defines every built-in in the current realm, which is new.
pub fn install(vm: &mut Vm) {
    FAMILIES.iter().for_each(|install| install(vm));
}
