//! Iterator and %AsyncIteratorPrototype% (§27.1).

mod adapters;
mod helper;
mod join;

use t8_runtime::{Args, IteratorRecord, JsResult, Payload, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::operations::{
    MAX_SAFE_INTEGER, defined, incompatible, iterator_from_method, require_new, require_slots, set_unless_on_prototype,
    text,
};

const PROTOTYPE: WellKnown = WellKnown::IteratorPrototype;

pub fn install(vm: &Vm) {
    let constructor = Builtin::constructor(vm, "Iterator", 0, construct, PROTOTYPE).known_as(WellKnown::Iterator);
    join::install(constructor.method("from", 1, from));
    let prototype = Builtin::prototype(vm, PROTOTYPE)
        .accessor(
            "constructor",
            |vm, _| Ok(vm.well_known(WellKnown::Iterator).into()),
            |vm, args| set_unless_on_prototype(vm, args, PROTOTYPE, vm.names.constructor),
        )
        .method("every", 1, |vm, args| Ok(search(vm, args, Some(false))?.is_none().into()))
        .method("find", 1, |vm, args| Ok(search(vm, args, Some(true))?.unwrap_or_default()))
        .method("forEach", 1, |vm, args| search(vm, args, None).map(|_| Value::UNDEFINED))
        .method("includes", 1, includes)
        .method("reduce", 1, reduce)
        .method("some", 1, |vm, args| Ok(search(vm, args, Some(true))?.is_some().into()))
        .method("toArray", 0, |vm, args| open_this(vm, args, |_| Ok(())).and_then(|(record, ())| collect(vm, record)))
        .method(vm.names.symbol_dispose, 0, |vm, args| call_return(vm, args.this()).map(|_| Value::UNDEFINED))
        .method(vm.names.symbol_iterator, 0, |_, args| Ok(args.this()))
        .accessor(
            vm.names.symbol_to_string_tag,
            |vm, _| text(vm, "Iterator"),
            |vm, args| set_unless_on_prototype(vm, args, PROTOTYPE, vm.names.symbol_to_string_tag),
        );
    adapters::install(prototype);
    helper::install(vm);
    Builtin::prototype(vm, WellKnown::WrapForValidIteratorPrototype)
        .method("next", 0, |vm, args| wrapped(vm, args).and_then(|record| vm.call(record.next, record.iterator, &[])))
        .method("return", 0, |vm, args| {
            let result = call_return(vm, wrapped(vm, args)?.iterator)?;
            Ok(result.unwrap_or_else(|| vm.iterator_result(Value::UNDEFINED, true).into()))
        });
    Builtin::prototype(vm, WellKnown::AsyncIteratorPrototype)
        .method(vm.names.symbol_async_dispose, 0, dispose_async)
        .method(vm.names.symbol_async_iterator, 0, |_, args| Ok(args.this()));
}

/// §27.1.3.1.1 Iterator.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    if require_new(vm, args)? == args.callee().into() {
        return Err(vm.type_error("Iterator is an abstract class"));
    }
    vm.prototype_from_constructor(args.new_target(), PROTOTYPE).map(|prototype| vm.new_object(prototype).into())
}

#[derive(PartialEq)]
enum Primitives {
    Reject,
    AllowStrings,
}

/// §7.4.5 GetIteratorFlattenable.
fn flattenable(vm: &mut Vm, value: Value, primitives: Primitives) -> JsResult<IteratorRecord> {
    if !(primitives == Primitives::AllowStrings && value.is_string()) {
        vm.require_object(value)?;
    }
    match vm.get_method(value, vm.names.symbol_iterator)? {
        Some(method) => iterator_from_method(vm, value, method),
        None => vm.get_iterator_direct(vm.require_object(value)?),
    }
}

/// An iterator that does not inherit from Iterator.prototype, made into one that does.
struct Wrapper(IteratorRecord);

impl Payload for Wrapper {}

fn wrapped(vm: &Vm, args: Args) -> JsResult<IteratorRecord> {
    require_slots::<Wrapper>(vm, args.this(), "a wrapped iterator").map(|wrapper| wrapper.0)
}

/// §27.1.3.2.1 Iterator.from.
fn from(vm: &mut Vm, args: Args) -> JsResult {
    let record = flattenable(vm, args.get(0), Primitives::AllowStrings)?;
    if vm.has_in_prototype_chain(record.iterator, vm.well_known(PROTOTYPE))? {
        return Ok(record.iterator);
    }
    Ok(vm.new_object_with(vm.well_known(WellKnown::WrapForValidIteratorPrototype), Wrapper(record)).into())
}

/// The result of the iterator's `return` method, if it has one.
fn call_return(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    vm.get_method(iterator, vm.names.return_)?.map(|method| vm.call(method, iterator, &[])).transpose()
}

/// %AsyncIteratorPrototype%\[Symbol.asyncDispose\].
fn dispose_async(vm: &mut Vm, args: Args) -> JsResult {
    let intrinsic = vm.well_known(WellKnown::Promise).into();
    let capability = vm.new_promise_capability(intrinsic)?;
    let closing = call_return(vm, args.this())
        .and_then(|result| result.map(|result| vm.promise_resolve(intrinsic, result)).transpose());
    match vm.catch(closing)? {
        Ok(Some(closing)) => {
            let discard = vm.new_native_closure(1, &[], |_, _| Ok(Value::UNDEFINED));
            vm.perform_promise_then(closing, discard.into(), Value::UNDEFINED, Some(capability));
        }
        outcome => vm.settle_promise(capability.promise, outcome.map(|_| Value::UNDEFINED))?,
    }
    Ok(capability.promise.into())
}

/// The first steps of every method: `this` is closed if its arguments are not valid.
fn open_this<T>(
    vm: &mut Vm,
    args: Args,
    validate: impl FnOnce(&mut Vm) -> JsResult<T>,
) -> JsResult<(IteratorRecord, T)> {
    let iterator = vm.require_object(args.this())?;
    let arguments = validate(vm).or_else(|thrown| vm.iterator_close(iterator.into(), Err(thrown)))?;
    Ok((vm.get_iterator_direct(iterator)?, arguments))
}

/// Checks a number of values to take or skip, which may be infinite.
fn check_count(vm: &Vm, count: f64) -> JsResult<f64> {
    let is_valid = count == f64::INFINITY || (0.0..=MAX_SAFE_INTEGER as f64).contains(&count);
    if is_valid { Ok(count) } else { Err(vm.range_error("The count must be from 0 to 2⁵³ − 1, or Infinity")) }
}

/// §7.4.16 IteratorToList, as an array.
pub fn collect(vm: &mut Vm, record: IteratorRecord) -> JsResult {
    let array = vm.new_array(&[]);
    vm.iterate(record, &mut |vm, value| {
        vm.push_element(array, value);
        Ok(())
    })?;
    Ok(array.into())
}

/// The first value that `accept` accepts, given its index too. The iterator is closed unless it ran out.
fn first_accepted(
    vm: &mut Vm,
    record: IteratorRecord,
    accept: &mut dyn FnMut(&mut Vm, Value, u64) -> JsResult<bool>,
) -> JsResult<Option<Value>> {
    let mut index = 0;
    while let Some(value) = vm.iterator_step(record)? {
        match vm.charge(1).and_then(|()| accept(vm, value, index)) {
            Ok(false) => index += 1,
            outcome => return vm.iterator_close(record.iterator, outcome.map(|_| Some(value))),
        }
    }
    Ok(None)
}

/// `every`, `find`, `forEach` and `some`: the first value for which the callback answers `stop`.
fn search(vm: &mut Vm, args: Args, stop: Option<bool>) -> JsResult<Option<Value>> {
    let (record, callback) = open_this(vm, args, |vm| vm.require_callable(args.get(0)))?;
    first_accepted(vm, record, &mut |vm, value, index| {
        Ok(Some(vm.call(callback, Value::UNDEFINED, &[value, index.into()])?.to_boolean()) == stop)
    })
}

/// Iterator.prototype.includes.
fn includes(vm: &mut Vm, args: Args) -> JsResult {
    let (record, skipped) = open_this(vm, args, |vm| {
        let count = defined(args.get(1)).map_or(Some(0.0), Value::as_number).filter(|&count| count.trunc() == count);
        check_count(vm, count.ok_or_else(|| incompatible(vm, args.get(1), "an integer"))?)
    })?;
    let found = first_accepted(vm, record, &mut |vm, value, index| {
        Ok(index as f64 >= skipped && value.same_value_zero(vm, args.get(0)))
    })?;
    Ok(found.is_some().into())
}

/// §27.1.3.3.9 Iterator.prototype.reduce.
fn reduce(vm: &mut Vm, args: Args) -> JsResult {
    let (record, reducer) = open_this(vm, args, |vm| vm.require_callable(args.get(0)))?;
    let mut accumulator = args.values().get(1).copied();
    first_accepted(vm, record, &mut |vm, value, index| {
        accumulator = Some(
            accumulator
                .map_or(Ok(value), |so_far| vm.call(reducer, Value::UNDEFINED, &[so_far, value, index.into()]))?,
        );
        Ok(false)
    })?;
    accumulator.ok_or_else(|| vm.type_error("Reduce of empty iterator with no initial value"))
}
