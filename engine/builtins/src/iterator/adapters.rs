//! The methods of Iterator.prototype that give another iterator (§27.1.3.3).

use t8_runtime::{Args, JsResult, Value, Vm};

use super::helper::{Body, Helper};
use super::{Primitives, flattenable, open_this};
use crate::define::Builtin;
use crate::number::is_integral;
use crate::operations::{choose, incompatible};

pub fn install(prototype: Builtin) {
    prototype
        .method("chunks", 1, |vm, args| adapt(vm, args, |vm| size(vm, args).map(|size| (size, chunks as Body))))
        .method("drop", 1, |vm, args| adapt(vm, args, |vm| limit(vm, args).map(|limit| (limit, drop as Body))))
        .method("filter", 1, |vm, args| with_callback(vm, args, filter))
        .method("flatMap", 1, |vm, args| with_callback(vm, args, flat_map))
        .method("map", 1, |vm, args| with_callback(vm, args, map))
        .method("take", 1, |vm, args| adapt(vm, args, |vm| limit(vm, args).map(|limit| (limit, take as Body))))
        .method("windows", 1, |vm, args| {
            let bodies = [("only-full", windows::<false> as Body), ("allow-partial", windows::<true>)];
            adapt(vm, args, |vm| Ok((size(vm, args)?, choose(vm, args.get(1), &bodies)?)))
        });
}

/// The source that is `this`, and the one that `flatMap` is flattening.
const OUTER: usize = 0;
const INNER: usize = 1;

fn adapt(vm: &mut Vm, args: Args, validate: impl FnOnce(&mut Vm) -> JsResult<(Value, Body)>) -> JsResult {
    let (record, (argument, body)) = open_this(vm, args, validate)?;
    Ok(Helper::new(vm, &[Some(record), None], argument, body).into_value(vm))
}

fn with_callback(vm: &mut Vm, args: Args, body: Body) -> JsResult {
    adapt(vm, args, |vm| Ok((vm.require_callable(args.get(0))?, body)))
}

fn limit(vm: &mut Vm, args: Args) -> JsResult {
    let limit = vm.to_number(args.get(0))?.trunc();
    super::check_count(vm, limit).map(Value::from)
}

fn size(vm: &mut Vm, args: Args) -> JsResult {
    let size = args
        .get(0)
        .as_number()
        .filter(|&size| is_integral(size))
        .ok_or_else(|| incompatible(vm, args.get(0), "an integer"))?;
    if (1.0..=u32::MAX.into()).contains(&size) {
        Ok(size.into())
    } else {
        Err(vm.range_error("The size must be from 1 to 2³² − 1"))
    }
}

/// The next value, and what the callback makes of it.
fn pull_and_call(vm: &mut Vm, helper: &Helper) -> JsResult<Option<(Value, Value)>> {
    let Some(value) = helper.pull(vm, OUTER)? else { return Ok(None) };
    Ok(Some((value, vm.call(helper.argument, Value::UNDEFINED, &[value, helper.tally().into()])?)))
}

fn map(vm: &mut Vm, helper: &Helper) -> JsResult<Option<Value>> {
    Ok(pull_and_call(vm, helper)?.map(|(_, mapped)| mapped))
}

fn filter(vm: &mut Vm, helper: &Helper) -> JsResult<Option<Value>> {
    while let Some((value, selected)) = pull_and_call(vm, helper)? {
        if selected.to_boolean() {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

fn flat_map(vm: &mut Vm, helper: &Helper) -> JsResult<Option<Value>> {
    loop {
        if let Some(value) = helper.pull(vm, INNER)? {
            return Ok(Some(value));
        }
        let Some(mapped) = map(vm, helper)? else { return Ok(None) };
        helper.sources.set(INNER, Some(flattenable(vm, mapped, Primitives::Reject)?));
    }
}

fn take(vm: &mut Vm, helper: &Helper) -> JsResult<Option<Value>> {
    if helper.tally() < vm.to_length(helper.argument)? { helper.pull(vm, OUTER) } else { Ok(None) }
}

fn drop(vm: &mut Vm, helper: &Helper) -> JsResult<Option<Value>> {
    while helper.tally() < vm.to_length(helper.argument)? && helper.skip(vm, OUTER)? {}
    helper.pull(vm, OUTER)
}

/// Tops up the helper's values to the size asked for, and says whether there were enough.
fn fill(vm: &mut Vm, helper: &Helper) -> JsResult<bool> {
    while (helper.values.len() as u64) < vm.to_length(helper.argument)? {
        let Some(value) = helper.pull(vm, OUTER)? else { return Ok(false) };
        helper.values.push(vm, value);
    }
    Ok(true)
}

fn chunks(vm: &mut Vm, helper: &Helper) -> JsResult<Option<Value>> {
    fill(vm, helper)?;
    let chunk = (!helper.values.is_empty()).then(|| vm.new_array(helper.values.as_slice()).into());
    helper.values.truncate(0);
    Ok(chunk)
}

fn windows<const ALLOW_PARTIAL: bool>(vm: &mut Vm, helper: &Helper) -> JsResult<Option<Value>> {
    let (is_full, is_first) = (fill(vm, helper)?, helper.tally() == 0);
    let is_wanted = is_full || ALLOW_PARTIAL && is_first && !helper.values.is_empty();
    let window = is_wanted.then(|| vm.new_array(helper.values.as_slice()).into());
    let mut is_oldest = true;
    helper.values.retain(|_| !std::mem::take(&mut is_oldest));
    vm.charge(helper.values.len() as u64).map(|()| window)
}
