//! The accessors on the RegExp constructor that describe the last match.

use std::ops::Range;

use t8_runtime::{Args, JsResult, NativeFn, Value, Vm, WellKnown};

use super::exec::{Match, search};
use super::state::{LastMatch, RealmState};
use crate::define::Builtin;
use crate::operations::incompatible;

const GETTERS: [(&[&str], NativeFn); 13] = [
    (&["lastMatch", "$&"], group::<0>),
    (&["lastParen", "$+"], |vm, args| part(vm, args, |found, _| found.span((found.group_count() - 1).max(1)))),
    (&["leftContext", "$`"], |vm, args| part(vm, args, |found, _| Some(0..found.range().start))),
    (&["rightContext", "$'"], |vm, args| part(vm, args, |found, length| Some(found.range().end..length))),
    (&["$1"], group::<1>),
    (&["$2"], group::<2>),
    (&["$3"], group::<3>),
    (&["$4"], group::<4>),
    (&["$5"], group::<5>),
    (&["$6"], group::<6>),
    (&["$7"], group::<7>),
    (&["$8"], group::<8>),
    (&["$9"], group::<9>),
];

pub fn install(constructor: Builtin) {
    for name in ["input", "$_"] {
        constructor.accessor(name, |vm, args| Ok(state(vm, args)?.input.get().into()), set_input);
    }
    for (names, getter) in GETTERS {
        for &name in names {
            constructor.getter(name, getter);
        }
    }
}

fn state<'a>(vm: &Vm, args: Args) -> JsResult<&'a RealmState> {
    if args.this() != vm.well_known(WellKnown::RegExp).into() {
        return Err(incompatible(vm, args.this(), "this realm's RegExp"));
    }
    Ok(RealmState::of(vm))
}

fn set_input(vm: &mut Vm, args: Args) -> JsResult {
    state(vm, args)?.input.set(vm.to_string(args.get(0))?);
    Ok(Value::UNDEFINED)
}

fn group<const NUMBER: usize>(vm: &mut Vm, args: Args) -> JsResult {
    part(vm, args, |found, _| found.span(NUMBER))
}

/// The part of the last subject that `select` picks, given the match and the subject's length.
fn part(vm: &mut Vm, args: Args, select: fn(&Match, usize) -> Option<Range<usize>>) -> JsResult {
    let Some(LastMatch { compiled, subject, start }) = state(vm, args)?.last_match.get() else {
        return Ok(vm.string("").into());
    };
    let span = search(vm, compiled, subject, start, true)?.and_then(|found| select(&found, subject.len()));
    Ok(vm.substring(subject, span.unwrap_or_default()).into())
}
