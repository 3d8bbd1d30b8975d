//! The methods of Array.prototype that change the array (§23.1.3).

use std::ops::Range;

use t8_runtime::{Args, ElementKind, JsResult, Obj, Object, Value, Vm};

use super::copy::slice;
use super::indexed::{Indexed, check_length, set_length};
use crate::define::Builtin;
use crate::operations::{clamped_index, clamped_range};

pub fn install(prototype: Builtin) {
    prototype
        .method("copyWithin", 2, copy_within)
        .method("fill", 1, fill)
        .method("pop", 0, pop)
        .method("push", 1, push)
        .method("reverse", 0, reverse::<false>)
        .method("shift", 0, shift)
        .method("splice", 2, splice)
        .method("unshift", 1, unshift);
}

/// Replaces `range` of a fast array with `items`, which may have holes. The result is short enough to stay dense.
pub fn splice_elements(vm: &mut Vm, array: Obj, range: Range<usize>, items: &[Value]) -> JsResult<()> {
    let old_length = array.length() as usize;
    let length = old_length - range.len() + items.len();
    let kind = ElementKind::of_all(items);
    vm.widen_elements(array, kind);
    vm.reserve_elements(array, length);
    let elements = array.elements();
    let moved = if items.len() == range.len() { 0 } else { old_length - range.end };
    elements.copy_from(range.start + items.len(), elements, range.end, moved);
    elements.fields()[range.start..].iter().zip(items).for_each(|(field, &item)| field.set(item));
    (length..old_length).for_each(|index| elements.set(index, Value::HOLE));
    array.header.length.set(length as u32);
    vm.charge((moved / 8 + items.len()) as u64)
}

/// What `splice`, `shift` and `unshift` share: replaces `range` with `items` and sets the length.
fn replace(vm: &mut Vm, array: Indexed, range: Range<u64>, items: &[Value]) -> JsResult<u64> {
    let (tail, new_end) = (array.length - range.end, range.start + items.len() as u64);
    let length = check_length(vm, new_end + tail)?;
    if array.dense(vm).is_some() && length <= Object::MAX_DENSE_LENGTH.into() {
        return splice_elements(vm, array.object, range.start as usize..range.end as usize, items).map(|()| length);
    }
    if new_end != range.end {
        array.copy_within(vm, range.end, new_end, tail, new_end > range.end)?;
    }
    (length..array.length).rev().try_for_each(|index| array.put(vm, index, None))?;
    (range.start..).zip(items).try_for_each(|(index, &item)| array.put(vm, index, Some(item)))?;
    set_length(vm, array.object, length).map(|()| length)
}

/// The arguments of `copyWithin`: from where, to where, and how many.
pub fn copy_within_arguments(vm: &mut Vm, args: Args, length: u64) -> JsResult<(u64, u64, u64)> {
    let (to, from) = (clamped_index(vm, args.get(0), length)?, clamped_range(vm, args.get(1), args.get(2), length)?);
    Ok((from.start, to, (from.end - from.start).min(length - to)))
}

/// §23.1.3.4 Array.prototype.copyWithin.
fn copy_within(vm: &mut Vm, args: Args) -> JsResult {
    let array = Indexed::of(vm, args.this())?;
    let (from, to, count) = copy_within_arguments(vm, args, array.length)?;
    array.copy_within(vm, from, to, count, from < to && to < from + count).map(|()| array.object.into())
}

/// §23.1.3.7 Array.prototype.fill.
fn fill(vm: &mut Vm, args: Args) -> JsResult {
    let (array, value) = (Indexed::of(vm, args.this())?, args.get(0));
    let mut range = clamped_range(vm, args.get(1), args.get(2), array.length)?;
    if array.dense(vm).is_some() {
        vm.charge(range.end - range.start)?;
        vm.widen_elements(array.object, ElementKind::of(value));
        array.object.elements().fields()[range.start as usize..range.end as usize]
            .iter()
            .for_each(|field| field.set(value));
    } else {
        range.try_for_each(|index| array.put(vm, index, Some(value)))?;
    }
    Ok(array.object.into())
}

/// §23.1.3.22 Array.prototype.pop.
fn pop(vm: &mut Vm, args: Args) -> JsResult {
    let array = Indexed::of(vm, args.this())?;
    if let Some(&[.., last]) = array.dense(vm) {
        array.object.elements().set(array.length as usize - 1, Value::HOLE);
        array.object.header.length.set(array.length as u32 - 1);
        return Ok(last.unless_hole());
    }
    let last = if array.length > 0 { array.get(vm, array.length - 1)? } else { Value::UNDEFINED };
    replace(vm, array, array.length.saturating_sub(1)..array.length, &[]).map(|_| last)
}

/// §23.1.3.23 Array.prototype.push.
fn push(vm: &mut Vm, args: Args) -> JsResult {
    let array = Indexed::of(vm, args.this())?;
    if args.len() == 1
        && vm.is_fast_array(array.object)
        && vm.store_dense_element(array.object, array.length as u32, args.get(0))
    {
        return Ok(array.object.length().into());
    }
    replace(vm, array, array.length..array.length, args.values()).map(Value::from)
}

/// §23.1.3.26 Array.prototype.reverse and §23.2.3.25 %TypedArray%.prototype.reverse.
pub fn reverse<const TYPED: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let array = Indexed::this::<TYPED>(vm, args)?;
    if array.dense(vm).is_some() {
        vm.charge(array.length)?;
        let (front, back) =
            array.object.elements().fields()[..array.length as usize].split_at(array.length as usize / 2);
        for (lower, upper) in front.iter().zip(back.iter().rev()) {
            let element = lower.get();
            lower.set(upper.get());
            upper.set(element);
        }
    } else {
        for (lower, upper) in (0..array.length / 2).zip((0..array.length).rev()) {
            let elements = (array.get_present(vm, lower)?, array.get_present(vm, upper)?);
            if elements != (None, None) {
                array.put(vm, lower, elements.1)?;
                array.put(vm, upper, elements.0)?;
            }
        }
    }
    Ok(array.object.into())
}

/// §23.1.3.27 Array.prototype.shift.
fn shift(vm: &mut Vm, args: Args) -> JsResult {
    /// A shorter array is moved down instead, and so keeps its capacity.
    const WORTH_TRIMMING: u64 = 32;
    let array = Indexed::of(vm, args.this())?;
    let first = if array.length > 0 { array.get(vm, 0)? } else { Value::UNDEFINED };
    if array.length > WORTH_TRIMMING && array.dense(vm).is_some() {
        array.object.drop_first_element();
        return Ok(first);
    }
    replace(vm, array, 0..array.length.min(1), &[]).map(|_| first)
}

/// The elements that `splice` and `toSpliced` leave out.
pub fn splice_range(vm: &mut Vm, args: Args, length: u64) -> JsResult<Range<u64>> {
    let start = clamped_index(vm, args.get(0), length)?;
    let count = if args.len() == 1 { length } else { vm.to_length(args.get(1))? };
    Ok(start..length.min(start + count))
}

/// §23.1.3.31 Array.prototype.splice.
fn splice(vm: &mut Vm, args: Args) -> JsResult {
    let array = Indexed::of(vm, args.this())?;
    let range = splice_range(vm, args, array.length)?;
    check_length(vm, array.length - (range.end - range.start) + args.rest(2).len() as u64)?;
    let removed = slice(vm, array, range.clone())?;
    replace(vm, array, range, args.rest(2)).map(|_| removed.into())
}

/// §23.1.3.37 Array.prototype.unshift.
fn unshift(vm: &mut Vm, args: Args) -> JsResult {
    let array = Indexed::of(vm, args.this())?;
    replace(vm, array, 0..0, args.values()).map(Value::from)
}
