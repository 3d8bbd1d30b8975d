//! The methods that only read, which arrays (§23.1.3) and typed arrays (§23.2.3) share.

use std::cell::RefCell;

use t8_runtime::{Args, JsResult, Str, StringBuilder, TypedArray, Value, Vm};

use super::indexed::Indexed;
use super::iterator::{self, Yield};
use crate::define::Builtin;
use crate::operations::{absolute_index, clamped_index, defined};

pub fn install<const TYPED: bool>(vm: &Vm, prototype: Builtin) {
    fn run<const TYPED: bool>(vm: &mut Vm, args: Args, method: fn(&mut Vm, Args, Indexed) -> JsResult) -> JsResult {
        let array = Indexed::this::<TYPED>(vm, args)?;
        method(vm, args, array)
    }
    super::callbacks::install::<TYPED>(prototype);
    prototype
        .method("at", 1, |vm, args| run::<TYPED>(vm, args, at))
        .method("entries", 0, |vm, args| iterator::create::<TYPED>(vm, args, Yield::Entries))
        .method("includes", 1, |vm, args| run::<TYPED>(vm, args, includes))
        .method("indexOf", 1, |vm, args| run::<TYPED>(vm, args, index_of))
        .method("join", 1, |vm, args| run::<TYPED>(vm, args, join))
        .method("keys", 0, |vm, args| iterator::create::<TYPED>(vm, args, Yield::Keys))
        .method("lastIndexOf", 1, |vm, args| run::<TYPED>(vm, args, last_index_of))
        .method("toLocaleString", 0, |vm, args| run::<TYPED>(vm, args, to_locale_string))
        .method("values", 0, |vm, args| iterator::create::<TYPED>(vm, args, Yield::Values))
        .alias(vm.names.symbol_iterator, "values");
}

const NOT_FOUND: Value = Value::int(-1);

/// §23.1.3.1 Array.prototype.at.
fn at(vm: &mut Vm, args: Args, array: Indexed) -> JsResult {
    let index = absolute_index(vm, args.get(0), array.length)? as u64;
    if index < array.length { array.get(vm, index) } else { Ok(Value::UNDEFINED) }
}

/// The first of `elements` that strictly equals `wanted`, with a loop for each type.
fn position_in(vm: &mut Vm, elements: &[Value], wanted: Value) -> JsResult<Option<usize>> {
    let position = match wanted.as_number() {
        Some(number) => elements.iter().position(|element| element.as_number() == Some(number)),
        None if wanted.is_string() || wanted.is_bigint() => {
            elements.iter().position(|element| element.strict_equals(vm, wanted))
        }
        None => elements.iter().position(|&element| element == wanted),
    };
    vm.charge(position.unwrap_or(elements.len()) as u64).map(|()| position)
}

/// §23.1.3.16 Array.prototype.includes.
fn includes(vm: &mut Vm, args: Args, array: Indexed) -> JsResult {
    if array.length == 0 {
        return Ok(Value::FALSE);
    }
    let (wanted, start) = (args.get(0), clamped_index(vm, args.get(1), array.length)?);
    if let Some(elements) = array.dense(vm).filter(|_| !wanted.is_undefined() && wanted.strict_equals(vm, wanted)) {
        return Ok(position_in(vm, &elements[start as usize..], wanted)?.is_some().into());
    }
    for index in start..array.length {
        if array.get(vm, index)?.same_value_zero(vm, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

fn search(vm: &mut Vm, array: Indexed, mut indices: impl Iterator<Item = u64>, wanted: Value) -> JsResult {
    let is_numeric = array.object.data::<TypedArray>().is_some_and(|slots| !slots.kind.is_bigint());
    if let Some(number) = wanted.as_number().filter(|_| is_numeric && vm.config.fast_paths) {
        let mut visited = 0;
        let found = indices.find(|&index| {
            visited += 1;
            vm.typed_element(array.object, index as usize).and_then(Value::as_number) == Some(number)
        });
        return vm.charge(visited).map(|()| found.map_or(NOT_FOUND, Value::from));
    }
    for index in indices {
        if array.get_present(vm, index)?.is_some_and(|element| element.strict_equals(vm, wanted)) {
            return Ok(index.into());
        }
    }
    Ok(NOT_FOUND)
}

/// §23.1.3.17 Array.prototype.indexOf.
fn index_of(vm: &mut Vm, args: Args, array: Indexed) -> JsResult {
    if array.length == 0 {
        return Ok(NOT_FOUND);
    }
    let start = clamped_index(vm, args.get(1), array.length)?;
    if let Some(elements) = array.dense(vm) {
        let offset = position_in(vm, &elements[start as usize..], args.get(0))?;
        return Ok(offset.map_or(NOT_FOUND, |offset| (start + offset as u64).into()));
    }
    search(vm, array, start..array.length, args.get(0))
}

/// §23.1.3.20 Array.prototype.lastIndexOf.
fn last_index_of(vm: &mut Vm, args: Args, array: Indexed) -> JsResult {
    let last =
        if args.len() > 1 && array.length > 0 { absolute_index(vm, args.get(1), array.length)? } else { i64::MAX };
    let end = last.saturating_add(1).clamp(0, array.length as i64) as u64;
    search(vm, array, (0..end).rev(), args.get(0))
}

/// §23.1.3.18 Array.prototype.join.
fn join(vm: &mut Vm, args: Args, array: Indexed) -> JsResult {
    let separator = defined(args.get(0)).map_or(Ok(vm.string(",")), |separator| vm.to_string(separator))?;
    join_with(vm, array, separator, |_, element| Ok(element))
}

/// §23.1.3.32 Array.prototype.toLocaleString.
fn to_locale_string(vm: &mut Vm, _: Args, array: Indexed) -> JsResult {
    join_with(vm, array, vm.string(","), |vm, element| vm.invoke(element, vm.key("toLocaleString"), &[]))
}

/// The addresses of the objects being joined. As in every engine, an array inside itself counts as empty.
#[derive(Default)]
struct Joining(RefCell<Vec<usize>>);

fn join_with(vm: &mut Vm, array: Indexed, separator: Str, prepare: fn(&mut Vm, Value) -> JsResult) -> JsResult {
    let joining = vm.state::<Joining>();
    if joining.0.borrow().contains(&array.object.address()) {
        return Ok(vm.string("").into());
    }
    vm.check_string_length(separator.len().saturating_mul(array.length.saturating_sub(1) as usize))?;
    joining.0.borrow_mut().push(array.object.address());
    let mut joined = StringBuilder::default();
    let outcome = (0..array.length).try_for_each(|index| {
        if index > 0 {
            joined.push(vm, separator);
        }
        let element = array.get(vm, index)?;
        if !element.is_nullish() {
            let piece = prepare(vm, element).and_then(|element| vm.to_string(element))?;
            joined.push(vm, piece);
        }
        vm.check_string_length(joined.len()).map(drop)
    });
    joining.0.borrow_mut().pop();
    outcome?;
    crate::string::finish(vm, joined)
}
