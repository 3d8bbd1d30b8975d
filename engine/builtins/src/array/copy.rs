//! The methods of Array.prototype that make a new array (§23.1.3).

use std::ops::Range;

use t8_runtime::{Args, CallbackMethod, JsResult, Obj, Object, Value, Vm};

use super::indexed::{Indexed, check_length, set_length};
use super::mutate::{splice_elements, splice_range};
use super::{Species, callbacks, create};
use crate::define::Builtin;
use crate::operations::{absolute_index, clamped_range, defined};

pub fn install(prototype: Builtin) {
    prototype
        .method("concat", 1, concat)
        .method("filter", 1, |vm, args| callbacks::start::<false>(vm, args, CallbackMethod::Filter))
        .method("flat", 0, flat)
        .method("flatMap", 1, flat_map)
        .method("map", 1, |vm, args| callbacks::start::<false>(vm, args, CallbackMethod::Map))
        .method("slice", 2, |vm, args| {
            let source = Indexed::of(vm, args.this())?;
            let range = clamped_range(vm, args.get(0), args.get(1), source.length)?;
            slice(vm, source, range).map(Value::from)
        })
        .method("toReversed", 0, |vm, args| {
            let source = Indexed::of(vm, args.this())?;
            build(vm, source.length, &|vm, index| source.get(vm, source.length - 1 - index))
        })
        .method("toSpliced", 2, to_spliced)
        .method("with", 2, with);
}

/// A plain array of what `element` gives for each index.
fn build(vm: &mut Vm, length: u64, element: &dyn Fn(&mut Vm, u64) -> JsResult) -> JsResult {
    let array = create(vm, length, None)?;
    (0..length)
        .try_for_each(|index| element(vm, index).and_then(|element| vm.create_data_property(array, index, element)))?;
    Ok(array.into())
}

/// Copies the elements in `range`, but not the holes, to `target` from index `at` on.
fn copy_present(vm: &mut Vm, source: Indexed, range: Range<u64>, target: Obj, at: u64) -> JsResult<()> {
    for (from, to) in range.zip(at..) {
        if let Some(element) = source.get_present(vm, from)? {
            vm.create_data_property(target, to, element)?;
        }
    }
    Ok(())
}

/// §23.1.3.2 Array.prototype.concat.
fn concat(vm: &mut Vm, args: Args) -> JsResult {
    let this = vm.to_object(args.this())?;
    let species = Species::of(vm, this)?;
    let (result, mut length) = (species.create(vm, 0)?, 0);
    for &item in [this.into()].iter().chain(args.values()) {
        if !is_spreadable(vm, item)? {
            length = check_length(vm, length + 1)?;
            vm.create_data_property(result, length - 1, item)?;
            continue;
        }
        let source = Indexed::of(vm, item)?;
        let end = check_length(vm, length + source.length)?;
        let can_append = species.is_plain() && vm.is_fast_array(result) && u64::from(result.length()) == length;
        match source.dense(vm).filter(|_| can_append && end <= Object::MAX_DENSE_LENGTH.into()) {
            Some(elements) => splice_elements(vm, result, length as usize..length as usize, elements)?,
            None => copy_present(vm, source, 0..source.length, result, length)?,
        }
        length = end;
    }
    set_length(vm, result, length).map(|()| result.into())
}

/// §23.1.3.2.1 IsConcatSpreadable.
fn is_spreadable(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let declared = defined(vm.get(object, vm.names.symbol_is_concat_spreadable)?);
    declared.map_or_else(|| vm.is_array(value), |declared| Ok(declared.to_boolean()))
}

/// §23.1.3.13 Array.prototype.flat.
fn flat(vm: &mut Vm, args: Args) -> JsResult {
    let source = Indexed::of(vm, args.this())?;
    let depth = defined(args.get(0)).map_or(Ok(1), |depth| vm.to_length(depth))?;
    let result = Species::of(vm, source.object)?.create(vm, 0)?;
    flatten(vm, result, 0, source, depth, None).map(|_| result.into())
}

/// §23.1.3.14 Array.prototype.flatMap.
fn flat_map(vm: &mut Vm, args: Args) -> JsResult {
    let source = Indexed::of(vm, args.this())?;
    vm.require_callable(args.get(0))?;
    let result = Species::of(vm, source.object)?.create(vm, 0)?;
    flatten(vm, result, 0, source, 1, Some(args)).map(|_| result.into())
}

/// §23.1.3.13.1 FlattenIntoArray.
fn flatten(
    vm: &mut Vm,
    target: Obj,
    mut next: u64,
    source: Indexed,
    depth: u64,
    mapper: Option<Args>,
) -> JsResult<u64> {
    for index in 0..source.length {
        let Some(element) = source.get_present(vm, index)? else { continue };
        let element = mapper.map_or(Ok(element), |args| source.call_back(vm, args, element, index))?;
        if depth > 0 && vm.is_array(element)? {
            let inner = Indexed::of(vm, element)?;
            next = vm.nested(|vm| flatten(vm, target, next, inner, depth - 1, None))?;
        } else {
            vm.create_data_property(target, next, element)?;
            next += 1;
        }
    }
    Ok(next)
}

/// §23.1.3.28 Array.prototype.slice, from step 11.
pub fn slice(vm: &mut Vm, source: Indexed, range: Range<u64>) -> JsResult<Obj> {
    let (species, length) = (Species::of(vm, source.object)?, range.end - range.start);
    if let Some(elements) = source.dense(vm).filter(|_| species.is_plain()) {
        vm.charge(length)?;
        return Ok(vm.new_array(&elements[range.start as usize..range.end as usize]));
    }
    let result = species.create(vm, length)?;
    copy_present(vm, source, range, result, 0)?;
    set_length(vm, result, length).map(|()| result)
}

/// §23.1.3.35 Array.prototype.toSpliced.
fn to_spliced(vm: &mut Vm, args: Args) -> JsResult {
    let source = Indexed::of(vm, args.this())?;
    let skipped = splice_range(vm, args, source.length)?;
    let inserted_end = skipped.start + args.rest(2).len() as u64;
    build(vm, check_length(vm, source.length - skipped.end + inserted_end)?, &|vm, index| match index {
        _ if index < skipped.start => source.get(vm, index),
        _ if index < inserted_end => Ok(args.rest(2)[(index - skipped.start) as usize]),
        _ => source.get(vm, index - inserted_end + skipped.end),
    })
}

/// §23.1.3.39 Array.prototype.with.
fn with(vm: &mut Vm, args: Args) -> JsResult {
    let source = Indexed::of(vm, args.this())?;
    let replaced = absolute_index(vm, args.get(0), source.length)? as u64;
    if replaced >= source.length {
        return Err(vm.range_error("Invalid index"));
    }
    build(vm, source.length, &|vm, index| if index == replaced { Ok(args.get(1)) } else { source.get(vm, index) })
}
