//! %TypedArray%.prototype (§23.2.3). The methods that only read are shared with arrays.

use t8_runtime::{Args, JsResult, List, TypedKind, Value, Vm, WellKnown};

use super::view::{View, to_bits, to_element};
use super::{create_plain, create_species, name, store_all};
use crate::array::indexed::Indexed;
use crate::array::mutate::{copy_within_arguments, reverse};
use crate::array::sort::sorted_elements;
use crate::define::Builtin;
use crate::operations::{absolute_index, clamped_range, optional_callback, text};

pub fn install(vm: &Vm, prototype: Builtin) {
    crate::array::read::install::<true>(vm, prototype);
    prototype
        .getter("buffer", |vm, args| Ok(View::require(vm, args.this())?.slots.buffer.into()))
        .getter("byteLength", |vm, args| Ok(View::require(vm, args.this())?.bytes().len().into()))
        .getter("byteOffset", |vm, args| {
            let slots = View::require(vm, args.this())?.slots;
            Ok(if slots.out_of_bounds.get() { 0 } else { slots.byte_offset }.into())
        })
        .getter("length", |vm, args| Ok(View::require(vm, args.this())?.len().into()))
        .getter(vm.names.symbol_to_string_tag, |vm, args| {
            View::of(args.this()).map_or(Ok(Value::UNDEFINED), |view| text(vm, &name(view.kind())))
        })
        .method("copyWithin", 2, copy_within)
        .method("fill", 1, fill)
        .method("filter", 1, filter)
        .method("map", 1, map)
        .method("reverse", 0, reverse::<true>)
        .method("set", 1, set)
        .method("slice", 2, slice)
        .method("sort", 1, |vm, args| sort(vm, args, |_, view| Ok(view)))
        .method("subarray", 2, subarray)
        .method("toReversed", 0, |vm, args| {
            let source = View::validate(vm, args.this())?;
            build(vm, source.kind(), source.len(), &|vm, index| {
                source.indexed().get(vm, (source.len() - 1 - index) as u64)
            })
        })
        .method("toSorted", 1, |vm, args| {
            sort(vm, args, |vm, source| {
                let copy = create_plain(vm, source.kind(), source.len() as u64)?;
                copy.copy_from(vm, source, 0).map(|()| copy)
            })
        })
        .value("toString", Builtin::prototype(vm, WellKnown::ArrayPrototype).get("toString"))
        .method("with", 2, with);
}

fn fill_in(vm: &mut Vm, view: View, length: usize, element: &dyn Fn(&mut Vm, usize) -> JsResult) -> JsResult {
    (0..length).try_for_each(|index| element(vm, index).and_then(|element| view.set(vm, index, element)))?;
    Ok(view.object.into())
}

/// A plain typed array of what `element` gives for each index.
fn build(vm: &mut Vm, kind: TypedKind, length: usize, element: &dyn Fn(&mut Vm, usize) -> JsResult) -> JsResult {
    create_plain(vm, kind, length as u64).and_then(|view| fill_in(vm, view, length, element))
}

/// §23.2.3.6 %TypedArray%.prototype.copyWithin.
fn copy_within(vm: &mut Vm, args: Args) -> JsResult {
    let view = View::validate(vm, args.this())?;
    let (from, to, count) = copy_within_arguments(vm, args, view.len() as u64)?;
    if count > 0 {
        let count = count.min((view.in_bounds(vm)?.len() as u64).saturating_sub(from.max(to)));
        view.elements(to, to + count).copy_from(view.elements(from, from + count));
    }
    vm.charge(count / 8).map(|()| args.this())
}

/// §23.2.3.9 %TypedArray%.prototype.fill.
fn fill(vm: &mut Vm, args: Args) -> JsResult {
    let view = View::validate(vm, args.this())?;
    let (length, bits) = (view.len() as u64, to_bits(vm, view.kind(), args.get(0))?);
    let range = clamped_range(vm, args.get(1), args.get(2), length)?;
    let (bytes, size) = (view.in_bounds(vm)?.elements(range.start, range.end), view.kind().size());
    if bytes.len() > 0 {
        bytes.element(0, size).store(bits);
        bytes.repeat_start(size);
    }
    vm.charge(bytes.len() as u64 / 64).map(|()| args.this())
}

/// §23.2.3.10 %TypedArray%.prototype.filter.
fn filter(vm: &mut Vm, args: Args) -> JsResult {
    let view = View::validate(vm, args.this())?;
    vm.require_callable(args.get(0))?;
    let (source, kept) = (view.indexed(), List::new(vm));
    for index in 0..source.length {
        let element = source.get(vm, index)?;
        if source.call_back(vm, args, element, index)?.to_boolean() {
            kept.push(vm, element);
        }
    }
    let result = create_species(vm, view, &[kept.len().into()])?;
    fill_in(vm, result, kept.len(), &|_, index| Ok(kept.get(index)))
}

/// §23.2.3.22 %TypedArray%.prototype.map.
fn map(vm: &mut Vm, args: Args) -> JsResult {
    let view = View::validate(vm, args.this())?;
    vm.require_callable(args.get(0))?;
    let source = view.indexed();
    let result = create_species(vm, view, &[source.length.into()])?;
    fill_in(vm, result, source.length as usize, &|vm, index| {
        source.get(vm, index as u64).and_then(|element| source.call_back(vm, args, element, index as u64))
    })
}

/// §23.2.3.26 %TypedArray%.prototype.set.
fn set(vm: &mut Vm, args: Args) -> JsResult {
    let (target, offset) = (View::require(vm, args.this())?, vm.to_integer(args.get(1))?);
    let out_of_range = |vm: &Vm| Err(vm.range_error("The offset is out of bounds"));
    if offset < 0.0 {
        return out_of_range(vm);
    }
    let room = target.in_bounds(vm)?.len() as f64 - offset;
    let typed = View::of(args.get(0)).map(|source| source.in_bounds(vm)).transpose()?;
    let source = typed.map_or_else(|| Indexed::of(vm, args.get(0)), |source| Ok(source.indexed()))?;
    match typed {
        _ if source.length as f64 > room => return out_of_range(vm),
        Some(source) => target.copy_from(vm, source, offset as usize)?,
        None => store_all(vm, target, source, offset as usize)?,
    }
    Ok(Value::UNDEFINED)
}

/// §23.2.3.27 %TypedArray%.prototype.slice.
fn slice(vm: &mut Vm, args: Args) -> JsResult {
    let source = View::validate(vm, args.this())?;
    let range = clamped_range(vm, args.get(0), args.get(1), source.len() as u64)?;
    let result = create_species(vm, source, &[(range.end - range.start).into()])?;
    if range.is_empty() {
        return Ok(result.object.into());
    }
    let (from, to) = (source.in_bounds(vm)?.elements(range.start, range.end), result.bytes());
    if source.kind() != result.kind() {
        let count = from.len() / source.kind().size();
        return fill_in(vm, result, count, &|vm, index| source.indexed().get(vm, range.start + index as u64));
    }
    if source.slots.buffer == result.slots.buffer {
        // Byte by byte, so that an overlap reads what was just written.
        (0..from.len()).for_each(|index| to.element(index, 1).copy_from(from.element(index, 1)));
    } else {
        to.copy_from(from);
    }
    vm.charge(from.len() as u64 / 64).map(|()| result.object.into())
}

/// §23.2.3.29 sort and §23.2.3.33 toSorted, which sorts a copy.
fn sort(vm: &mut Vm, args: Args, target: fn(&mut Vm, View) -> JsResult<View>) -> JsResult {
    let (comparator, source) = (optional_callback(vm, args.get(0))?, View::validate(vm, args.this())?);
    let view = target(vm, source)?;
    if comparator.is_some() {
        for (index, element) in sorted_elements(vm, view.indexed(), comparator, false)?.enumerate() {
            view.set(vm, index, element)?;
        }
    } else {
        vm.charge(8 * view.len() as u64)?;
        vm.reserve(8 * view.len())?;
        sort_numerically(vm, view);
    }
    Ok(view.object.into())
}

/// Sorts the elements' bits, flipped so that they order as unsigned integers do. NaN goes last and -0 before 0.
fn sort_numerically(vm: &Vm, view: View) {
    use TypedKind::{BigInt64, Float16, Float32, Float64, Int8, Int16, Int32};
    let (kind, size, bytes) = (view.kind(), view.kind().size(), view.bytes());
    let sign = 1 << (8 * size - 1);
    let is_float = matches!(kind, Float16 | Float32 | Float64);
    let flip = |is_negative: bool| match kind {
        _ if is_float && is_negative => sign | (sign - 1),
        Float16 | Float32 | Float64 | Int8 | Int16 | Int32 | BigInt64 => sign,
        _ => 0,
    };
    let key = |mut bits: u64| {
        if is_float {
            bits = kind.encode(kind.decode(vm, bits)).unwrap_or(bits);
        }
        bits ^ flip(bits & sign != 0)
    };
    let mut keys: Vec<u64> = (0..view.len()).map(|index| key(bytes.element(index, size).load())).collect();
    keys.sort_unstable();
    keys.iter().enumerate().for_each(|(index, key)| bytes.element(index, size).store(key ^ flip(key & sign == 0)));
}

/// §23.2.3.30 %TypedArray%.prototype.subarray.
fn subarray(vm: &mut Vm, args: Args) -> JsResult {
    let view = View::require(vm, args.this())?;
    let range = clamped_range(vm, args.get(0), args.get(1), view.len() as u64)?;
    let offset = view.slots.byte_offset + range.start as usize * view.kind().size();
    let arguments = [view.slots.buffer.into(), offset.into(), (range.end - range.start).into()];
    let tracks_length = view.slots.fixed_length.is_none() && args.get(1).is_undefined();
    Ok(create_species(vm, view, &arguments[..if tracks_length { 2 } else { 3 }])?.object.into())
}

/// §23.2.3.36 %TypedArray%.prototype.with.
fn with(vm: &mut Vm, args: Args) -> JsResult {
    let view = View::validate(vm, args.this())?;
    let source = view.indexed();
    let (replaced, value) =
        (absolute_index(vm, args.get(0), source.length)? as usize, to_element(vm, view.kind(), args.get(1))?);
    if replaced >= view.len() {
        return Err(vm.range_error("Invalid index"));
    }
    build(vm, view.kind(), source.length as usize, &|vm, index| {
        if index == replaced { Ok(value) } else { source.get(vm, index as u64) }
    })
}
