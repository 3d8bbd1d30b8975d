//! The methods of RegExp.prototype that String.prototype hands over to (§22.2.6), and the iterator of `matchAll`.

use t8_regexp::Flags;
use t8_runtime::{Args, Field, Gc, JsResult, List, Obj, Payload, Str, Value, Vm, WellKnown};

use super::exec::{Match, builtin_exec, exec, last_index, search, set_last_index};
use super::state::{Compiled, RealmState};
use crate::define::Builtin;
use crate::operations::{defined, or_null, require_slots, species_constructor};
use crate::string::advance_index;
use crate::string::substitution::{Found, Replacer};

pub fn install(vm: &Vm, prototype: Builtin) {
    prototype
        .method(vm.names.symbol_match, 1, find)
        .method(vm.names.symbol_match_all, 1, match_all)
        .method(vm.names.symbol_replace, 2, replace)
        .method(vm.names.symbol_search, 1, position)
        .method(vm.names.symbol_split, 2, split);
    let iterators = Builtin::prototype(vm, WellKnown::RegExpStringIteratorPrototype).tag("RegExp String Iterator");
    vm.define_iterator_next(iterators.object, step);
}

fn regexp_and_subject(vm: &mut Vm, args: Args) -> JsResult<(Obj, Str)> {
    Ok((vm.require_object(args.this())?, vm.to_string(args.get(0))?))
}

/// The `flags` property, and the flags that it mentions.
fn read_flags(vm: &mut Vm, regexp: Obj) -> JsResult<(Str, Flags)> {
    let letters = vm.get(regexp, vm.names.flags).and_then(|flags| vm.to_string(flags))?;
    Ok((letters, letters.to_rust_string(vm).chars().filter_map(Flags::from_letter).collect()))
}

/// Gives the text that `result` matched, having stepped `lastIndex` past it if it is empty.
fn step_past_empty(vm: &mut Vm, regexp: Obj, subject: Str, result: Obj, flags: Flags) -> JsResult<Str> {
    let matched = vm.get(result, 0).and_then(|matched| vm.to_string(matched))?;
    if matched.is_empty() {
        let next = last_index(vm, regexp).map(|index| advance_index(subject.chars(vm), index, flags.is_unicode()))?;
        set_last_index(vm, regexp, next)?;
    }
    vm.charge(1).map(|()| matched)
}

/// Visits every match of a pristine global regular expression. `visit` runs no JavaScript.
fn for_each_match(
    vm: &mut Vm,
    (regexp, compiled): (Obj, Gc<Compiled>),
    subject: Str,
    mut visit: impl FnMut(&mut Vm, Match) -> JsResult<()>,
) -> JsResult<()> {
    set_last_index(vm, regexp, 0)?;
    let mut start = 0;
    while let Some(found) = search(vm, compiled, subject, start, compiled.flags.contains(Flags::STICKY))? {
        let range = found.range();
        start = if range.is_empty() {
            advance_index(subject.chars(vm), range.end, compiled.flags.is_unicode())
        } else {
            range.end
        };
        found.remember(vm);
        visit(vm, found)?;
    }
    Ok(())
}

/// §22.2.6.8 RegExp.prototype\[Symbol.match\].
fn find(vm: &mut Vm, args: Args) -> JsResult {
    let (regexp, subject) = regexp_and_subject(vm, args)?;
    let pristine = RealmState::pristine(vm, regexp);
    let flags =
        pristine.map_or_else(|| read_flags(vm, regexp).map(|(_, flags)| flags), |compiled| Ok(compiled.flags))?;
    if !flags.contains(Flags::GLOBAL) {
        return exec(vm, regexp, subject).map(or_null);
    }
    let matches = vm.new_array(&[]);
    if let Some(compiled) = pristine {
        for_each_match(vm, (regexp, compiled), subject, |vm, found| {
            vm.push_element(matches, found.capture(vm, 0));
            Ok(())
        })?;
    } else {
        set_last_index(vm, regexp, 0)?;
        while let Some(result) = exec(vm, regexp, subject)? {
            let matched = step_past_empty(vm, regexp, subject, result, flags)?;
            vm.push_element(matches, matched.into());
        }
    }
    Ok(or_null((matches.length() > 0).then_some(matches)))
}

struct MatchIterator {
    /// `None` once it is done.
    regexp: Field<Option<Obj>>,
    subject: Str,
    flags: Flags,
}

impl Payload for MatchIterator {}

/// §22.2.6.9 RegExp.prototype\[Symbol.matchAll\].
fn match_all(vm: &mut Vm, args: Args) -> JsResult {
    let (regexp, subject) = regexp_and_subject(vm, args)?;
    let constructor = species_constructor(vm, regexp, vm.well_known(WellKnown::RegExp))?;
    let (letters, flags) = read_flags(vm, regexp)?;
    let copy = vm.construct(constructor, &[regexp.into(), letters.into()], constructor)?;
    last_index(vm, regexp).and_then(|index| set_last_index(vm, copy, index))?;
    let iterator = MatchIterator { regexp: Some(copy).into(), subject, flags };
    Ok(vm.new_object_with(vm.well_known(WellKnown::RegExpStringIteratorPrototype), iterator).into())
}

/// §22.2.9.2.1 %RegExpStringIteratorPrototype%.next.
fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let iterator: &MatchIterator = require_slots(vm, this, "a RegExp string iterator")?;
    let Some(regexp) = iterator.regexp.get() else { return Ok(None) };
    let result = exec(vm, regexp, iterator.subject)?;
    match result.filter(|_| iterator.flags.contains(Flags::GLOBAL)) {
        Some(result) => drop(step_past_empty(vm, regexp, iterator.subject, result, iterator.flags)?),
        None => iterator.regexp.set(None),
    }
    Ok(result.map(Value::from))
}

/// §22.2.6.11 RegExp.prototype\[Symbol.replace\].
fn replace(vm: &mut Vm, args: Args) -> JsResult {
    let (regexp, subject) = regexp_and_subject(vm, args)?;
    let mut replacer = Replacer::new(vm, subject, args.get(1))?;
    match RealmState::pristine(vm, regexp) {
        Some(compiled) => replace_pristine(vm, (regexp, compiled), subject, &mut replacer)?,
        None => replace_observably(vm, regexp, subject, &mut replacer)?,
    }
    replacer.finish(vm)
}

fn replace_pristine(
    vm: &mut Vm,
    (regexp, compiled): (Obj, Gc<Compiled>),
    subject: Str,
    replacer: &mut Replacer,
) -> JsResult<()> {
    // All matching comes before the first call of a replacement function, which can see that in `RegExp.$1`.
    let (pending, captures) = (List::new(vm), List::new(vm));
    let mut visit = |vm: &mut Vm, found: Match| {
        if !replacer.replace_blindly(vm, found.range())? {
            let first = captures.len();
            (0..found.group_count()).for_each(|group| captures.push(vm, found.capture(vm, group)));
            pending.push(vm, (found.range().start, found.groups(vm, &captures.as_slice()[first..])));
        }
        Ok(())
    };
    if compiled.flags.contains(Flags::GLOBAL) {
        for_each_match(vm, (regexp, compiled), subject, visit)?;
    } else if let Some(found) = builtin_exec(vm, regexp, subject)? {
        visit(vm, found)?;
    }
    let mut matches = pending.iter().zip(captures.as_slice().chunks(compiled.program.regex.group_count()));
    matches.try_for_each(|((position, groups), captures)| replacer.replace(vm, &Found { position, captures, groups }))
}

fn replace_observably(vm: &mut Vm, regexp: Obj, subject: Str, replacer: &mut Replacer) -> JsResult<()> {
    let ((_, flags), results) = (read_flags(vm, regexp)?, List::new(vm));
    if flags.contains(Flags::GLOBAL) {
        set_last_index(vm, regexp, 0)?;
    }
    while let Some(result) = exec(vm, regexp, subject)? {
        results.push(vm, result);
        if !flags.contains(Flags::GLOBAL) {
            break;
        }
        step_past_empty(vm, regexp, subject, result, flags)?;
    }
    for result in results.iter() {
        let count = vm.length_of_array_like(result)?;
        let matched = vm.get(result, 0).and_then(|matched| vm.to_string(matched))?;
        let position =
            vm.get(result, vm.names.index).and_then(|index| vm.to_length(index))?.min(subject.len() as u64) as usize;
        let captures = List::from_slice(vm, &[matched.into()]);
        for group in 1..count {
            vm.charge(1)?;
            let capture = defined(vm.get(result, group)?).map(|capture| vm.to_string(capture)).transpose()?;
            captures.push(vm, capture.map_or(Value::UNDEFINED, Value::from));
        }
        let groups = vm.get(result, vm.names.groups)?;
        replacer.replace(vm, &Found { position, captures: captures.as_slice(), groups })?;
    }
    Ok(())
}

/// §22.2.6.12 RegExp.prototype\[Symbol.search\].
fn position(vm: &mut Vm, args: Args) -> JsResult {
    let (regexp, subject) = regexp_and_subject(vm, args)?;
    let swap_last_index = |vm: &mut Vm, wanted: Value| {
        let current = vm.get(regexp, vm.names.last_index)?;
        if current.same_value(vm, wanted) { Ok(current) } else { set_last_index(vm, regexp, wanted).map(|()| current) }
    };
    let previous = swap_last_index(vm, Value::int(0))?;
    let result = exec(vm, regexp, subject)?;
    swap_last_index(vm, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| vm.get(result, vm.names.index))
}

/// How `split` looks for a separator.
#[derive(Clone, Copy)]
enum Splitter {
    Pristine(Gc<Compiled>),
    /// A sticky copy, tried at each position.
    Observable(Obj),
}

/// §22.2.6.14 RegExp.prototype\[Symbol.split\].
fn split(vm: &mut Vm, args: Args) -> JsResult {
    let (regexp, subject) = regexp_and_subject(vm, args)?;
    let intrinsic = vm.well_known(WellKnown::RegExp);
    let constructor = species_constructor(vm, regexp, intrinsic)?;
    let (splitter, flags) = match RealmState::pristine(vm, regexp) {
        Some(compiled) if constructor == intrinsic.into() && !args.get(1).is_object() => {
            (Splitter::Pristine(compiled), compiled.flags)
        }
        _ => {
            let (letters, flags) = read_flags(vm, regexp)?;
            let letters = if flags.contains(Flags::STICKY) { letters } else { vm.concat(letters, vm.string("y"))? };
            (Splitter::Observable(vm.construct(constructor, &[regexp.into(), letters.into()], constructor)?), flags)
        }
    };
    let limit = defined(args.get(1)).map_or(Ok(u32::MAX), |limit| vm.to_uint32(limit))?;
    let parts = vm.new_array(&[]);
    if limit == 0 || subject.is_empty() && splitter.matches_empty(vm, subject)? {
        return Ok(parts.into());
    }
    let add = |vm: &Vm, part: Value| {
        vm.push_element(parts, part);
        parts.length() == limit
    };
    let (mut part_start, mut position) = (0, 0);
    while position < subject.len() {
        vm.charge(1)?;
        let (end, found, result) = match splitter {
            Splitter::Pristine(compiled) => match search(vm, compiled, subject, position, false)? {
                Some(found) if found.range().start < subject.len() => {
                    found.remember(vm);
                    position = found.range().start;
                    (found.range().end, Some(found), None)
                }
                _ => break,
            },
            Splitter::Observable(splitter) => {
                set_last_index(vm, splitter, position)?;
                let result = exec(vm, splitter, subject)?;
                (if result.is_some() { last_index(vm, splitter)?.min(subject.len()) } else { part_start }, None, result)
            }
        };
        if end == part_start {
            position = advance_index(subject.chars(vm), position, flags.is_unicode());
            continue;
        }
        let mut is_full = add(vm, vm.substring(subject, part_start..position).into());
        if let Some(found) = found {
            is_full = is_full || (1..found.group_count()).any(|group| add(vm, found.capture(vm, group)));
        } else if let Some(result) = result.filter(|_| !is_full) {
            let mut groups = 1..vm.length_of_array_like(result)?;
            while let Some(group) = groups.next().filter(|_| !is_full) {
                let capture = vm.charge(1).and_then(|()| vm.get(result, group))?;
                is_full = add(vm, capture);
            }
        }
        if is_full {
            return Ok(parts.into());
        }
        (part_start, position) = (end, end);
    }
    add(vm, vm.substring(subject, part_start..subject.len()).into());
    Ok(parts.into())
}

impl Splitter {
    fn matches_empty(self, vm: &mut Vm, empty: Str) -> JsResult<bool> {
        Ok(match self {
            Self::Pristine(compiled) => {
                search(vm, compiled, empty, 0, true)?.inspect(|found| found.remember(vm)).is_some()
            }
            Self::Observable(splitter) => exec(vm, splitter, empty)?.is_some(),
        })
    }
}
