//! Iterator.concat, Iterator.zip and Iterator.zipKeyed.

use t8_runtime::{Args, Attributes, JsResult, Key, List, Obj, Value, Vm};

use super::helper::{Body, Helper};
use super::{Primitives, flattenable};
use crate::define::Builtin;
use crate::object::{Keys, for_each_enumerable};
use crate::operations::{choose, defined, for_each_of, incompatible, iterator_from_method, option};

pub fn install(constructor: Builtin) {
    constructor.method("concat", 0, concat).method("zip", 1, zip).method("zipKeyed", 1, zip_keyed);
}

/// The helper's values are the iterables, each followed by its `Symbol.iterator` method.
fn concat(vm: &mut Vm, args: Args) -> JsResult {
    let helper = Helper::new(vm, &[None], Value::UNDEFINED, |vm, helper| {
        loop {
            if let Some(value) = helper.pull(vm, 0)? {
                return Ok(Some(value));
            }
            let Some(&[iterable, method]) = helper.values.as_slice().chunks(2).nth(helper.tally() as usize) else {
                return Ok(None);
            };
            helper.sources.set(0, Some(iterator_from_method(vm, iterable, method)?));
        }
    });
    for &iterable in args.values() {
        let method = vm.get_method(vm.require_object(iterable)?.into(), vm.names.symbol_iterator)?;
        helper.values.push(vm, iterable);
        helper.values.push(vm, method.ok_or_else(|| incompatible(vm, iterable, "iterable"))?);
    }
    Ok(helper.into_value(vm))
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

/// A helper with no sources yet, and the `padding` option. The helper's values will be the padding.
fn begin_zip(vm: &mut Vm, args: Args) -> JsResult<(Helper, Option<Obj>)> {
    let modes: [(_, (_, Body)); 3] = [
        ("shortest", (Mode::Shortest, |vm, helper| zip_step(vm, helper, Mode::Shortest))),
        ("longest", (Mode::Longest, |vm, helper| zip_step(vm, helper, Mode::Longest))),
        ("strict", (Mode::Strict, |vm, helper| zip_step(vm, helper, Mode::Strict))),
    ];
    vm.require_object(args.get(0))?;
    let (mode, body) = option(vm, args.get(1), "mode").and_then(|mode| choose(vm, mode, &modes))?;
    let padding = if mode == Mode::Longest { defined(option(vm, args.get(1), "padding")?) } else { None };
    Ok((Helper::new(vm, &[], Value::UNDEFINED, body), padding.map(|padding| vm.require_object(padding)).transpose()?))
}

/// The helper, or if setting it up failed, the error once its sources are closed.
fn finish_zip(vm: &mut Vm, helper: Helper, set_up: JsResult<()>) -> JsResult {
    match set_up {
        Ok(()) => Ok(helper.into_value(vm)),
        Err(thrown) => helper.close_all(vm, Err(thrown)),
    }
}

fn add_source(vm: &mut Vm, helper: &Helper, iterable: Value) -> JsResult<()> {
    flattenable(vm, iterable, Primitives::Reject).map(|record| helper.sources.push(vm, Some(record)))
}

fn zip(vm: &mut Vm, args: Args) -> JsResult {
    let (helper, padding) = begin_zip(vm, args)?;
    let set_up = for_each_of(vm, args.get(0), &mut |vm, iterable| {
        // The sources opened so far are closed before the iterator that gave them.
        add_source(vm, &helper, iterable).or_else(|thrown| helper.close_all(vm, Err(thrown)))
    });
    let set_up = set_up.and_then(|()| padding.map_or(Ok(()), |padding| read_padding(vm, &helper, padding)));
    finish_zip(vm, helper, set_up)
}

fn read_padding(vm: &mut Vm, helper: &Helper, padding: Obj) -> JsResult<()> {
    let record = vm.get_iterator(padding.into())?;
    while helper.values.len() < helper.sources.len() {
        let Some(value) = vm.iterator_step(record)? else { return Ok(()) };
        helper.values.push(vm, value);
    }
    vm.iterator_close(record.iterator, Ok(()))
}

/// The helper's argument is the list of keys, as by [`Key::raw`].
fn zip_keyed(vm: &mut Vm, args: Args) -> JsResult {
    let (mut helper, padding) = begin_zip(vm, args)?;
    let (iterables, keys) = (vm.require_object(args.get(0))?, List::new(vm));
    let set_up = for_each_enumerable(vm, iterables, Keys::All, &mut |vm, key| {
        let Some(iterable) = defined(vm.get(iterables, key)?) else { return Ok(()) };
        keys.push(vm, key.raw());
        add_source(vm, &helper, iterable)
    });
    let set_up = set_up.and_then(|()| {
        let Some(padding) = padding else { return Ok(()) };
        keys.iter().try_for_each(|key| vm.get(padding, Key::from_raw(key)).map(|value| helper.values.push(vm, value)))
    });
    helper.argument = vm.new_list(keys.as_slice()).into();
    finish_zip(vm, helper, set_up)
}

/// One round of IteratorZip.
fn zip_step(vm: &mut Vm, helper: &Helper, mode: Mode) -> JsResult<Option<Value>> {
    let (count, keys) = (helper.sources.len(), helper.argument.as_list());
    let results = if keys.is_some() { vm.new_object(None) } else { vm.new_array(&[]) };
    for index in 0..count {
        let value = match (helper.pull(vm, index)?, mode) {
            (Some(value), _) => value,
            (None, Mode::Shortest) => return Ok(None),
            (None, Mode::Longest) => helper.values.as_slice().get(index).copied().unwrap_or_default(),
            (None, Mode::Strict) => {
                let is_uneven =
                    (1..count).try_fold(index > 0, |uneven, other| Ok(uneven || helper.skip(vm, other)?))?;
                return if is_uneven { Err(vm.type_error("The iterators have different lengths")) } else { Ok(None) };
            }
        };
        let key = keys.map_or(Key::index(index as u32), |keys| Key::from_raw(keys.get(index)));
        vm.define_value(results, key, value, Attributes::DEFAULT);
    }
    Ok(helper.sources.iter().any(|source| source.is_some()).then_some(results.into()))
}
