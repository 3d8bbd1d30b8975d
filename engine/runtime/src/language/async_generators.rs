//! Async generator objects (27.6).

use super::async_functions::resumption;
use super::generators::state_of;
use super::promise::{Settlement, object, settlement};
use crate::{
    Args, Attributes, Field, Gc, Generator, GeneratorState, JsResult, Obj, Payload, ResumeMode, Value, Vm, WellKnown,
};
use t8_bytecode::FunctionKind;

/// A call of `next`, `return` or `throw` that has not been answered.
struct Request {
    mode: ResumeMode,
    value: Value,
    promise: Obj,
    next: Field<Option<Gc<Request>>>,
}

struct Queue {
    first: Field<Option<Gc<Request>>>,
    last: Field<Option<Gc<Request>>>,
    /// Whether the first request is being served, so that new ones only have to queue.
    is_busy: Field<bool>,
    has_started: Field<bool>,
    /// Whether the generator last suspended at an `await`, and not at a `yield`.
    is_awaiting: Field<bool>,
}

impl Payload for Queue {}

pub(super) fn install(vm: &mut Vm) {
    let prototype = vm.well_known(WellKnown::AsyncGeneratorPrototype);
    vm.define_method(prototype, "next", 1, |vm, args| enqueue(vm, args, ResumeMode::Next));
    vm.define_method(prototype, "return", 1, |vm, args| enqueue(vm, args, ResumeMode::Return));
    vm.define_method(prototype, "throw", 1, |vm, args| enqueue(vm, args, ResumeMode::Throw));
    vm.define_value(prototype, vm.names.symbol_to_string_tag, vm.string("AsyncGenerator"), Attributes::CONFIGURABLE);
}

pub(super) fn new_queue(vm: &Vm) -> Obj {
    let no = || Field::new(false);
    vm.new_object_with(
        None,
        Queue { first: None.into(), last: None.into(), is_busy: no(), has_started: no(), is_awaiting: no() },
    )
}

fn queue_of<'a>(generator: Obj) -> &'a Queue {
    state_of(generator).extra.get().data().expect("an async generator has a queue")
}

fn enqueue(vm: &mut Vm, args: Args, mode: ResumeMode) -> JsResult {
    let promise = vm.new_plain_promise();
    if !args.this().data::<Generator>().is_some_and(|generator| generator.kind == FunctionKind::AsyncGenerator) {
        let error =
            vm.new_error(crate::ErrorKind::Type, &format!("{} is not an async generator", vm.describe(args.this())));
        vm.reject_promise(promise, error.into());
        return Ok(promise.into());
    }
    let generator = object(args.this());
    let queue = queue_of(generator);
    let request = Some(vm.heap.allocate(Request { mode, value: args.get(0), promise, next: None.into() }));
    queue.last.get().map_or(&queue.first, |last| &last.get_ref().next).set(request);
    queue.last.set(request);
    if !queue.is_busy.get() {
        serve(vm, generator)?;
    }
    Ok(promise.into())
}

/// AsyncGeneratorCompleteStep (27.6.3.5): answers the first request.
fn answer(vm: &mut Vm, generator: Obj, outcome: Settlement) -> JsResult<()> {
    let queue = queue_of(generator);
    let request = queue.first.get().expect("a generator runs only for a request");
    queue.first.set(request.next.get());
    if queue.first.get().is_none() {
        queue.last.set(None);
    }
    let is_done = state_of(generator).state.get() == GeneratorState::Finished;
    let outcome = outcome.map(|value| vm.iterator_result(value, is_done).into());
    vm.settle_promise(request.promise, outcome)
}

/// Resumes the generator, if it has not finished, and says whether that answered the first request.
fn advance(vm: &mut Vm, generator: Obj, mode: ResumeMode, value: Value) -> JsResult<bool> {
    let queue = queue_of(generator);
    queue.is_awaiting.set(false);
    let outcome = match (state_of(generator).state.get(), mode) {
        (GeneratorState::Suspended, _) => {
            let result = vm.resume(generator, mode, value);
            vm.catch(result)?
        }
        (_, ResumeMode::Next) => Ok(Value::UNDEFINED),
        (_, ResumeMode::Return) => Ok(value),
        (_, ResumeMode::Throw) => Err(value),
    };
    if queue.is_awaiting.get() {
        return Ok(false);
    }
    answer(vm, generator, outcome).map(|()| true)
}

/// Answers requests until there are none, or one has to wait.
fn serve(vm: &mut Vm, generator: Obj) -> JsResult<()> {
    let queue = queue_of(generator);
    queue.is_busy.set(true);
    while let Some(request) = queue.first.get() {
        if !queue.has_started.get() && request.mode != ResumeMode::Next {
            state_of(generator).state.set(GeneratorState::Finished);
        }
        queue.has_started.set(true);
        let (mut mode, mut value) = (request.mode, request.value);
        if mode == ResumeMode::Return {
            let awaited = vm.await_value(value, after_return_value, &[generator.into()]);
            let Err(reason) = vm.catch(awaited)? else { return Ok(()) };
            (mode, value) = (ResumeMode::Throw, reason);
        }
        if !advance(vm, generator, mode, value)? {
            return Ok(());
        }
    }
    queue.is_busy.set(false);
    Ok(())
}

fn go_on(vm: &mut Vm, generator: Obj, (mode, value): (ResumeMode, Value)) -> JsResult<()> {
    if advance(vm, generator, mode, value)? { serve(vm, generator) } else { Ok(()) }
}

fn after_return_value(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    let (mode, value) = resumption(settlement(arguments));
    go_on(vm, object(arguments[0]), (if mode == ResumeMode::Next { ResumeMode::Return } else { mode }, value))
}

pub(super) fn suspend_until(vm: &mut Vm, generator: Obj, value: Value) -> JsResult<()> {
    let after = |vm: &mut Vm, arguments: &[Value]| go_on(vm, object(arguments[0]), resumption(settlement(arguments)));
    vm.await_value(value, after, &[generator.into()])?;
    queue_of(generator).is_awaiting.set(true);
    Ok(())
}
