//! Generator objects (27.5).

use crate::{
    Args, Attributes, Closure, Generator, GeneratorState, JsResult, Native, Obj, ResumeMode, Value, Vm, WellKnown,
};
use t8_bytecode::FunctionKind;

pub(super) fn install(vm: &mut Vm) {
    let prototype = vm.well_known(WellKnown::GeneratorPrototype);
    let next = vm.define_method(prototype, "next", 1, |vm, args| method(vm, args, ResumeMode::Next));
    next.data::<Native>().inspect(|native| native.step.set(Some(step)));
    vm.define_method(prototype, "return", 1, |vm, args| method(vm, args, ResumeMode::Return));
    vm.define_method(prototype, "throw", 1, |vm, args| method(vm, args, ResumeMode::Throw));
    vm.define_value(prototype, vm.names.symbol_to_string_tag, vm.string("Generator"), Attributes::CONFIGURABLE);
}

pub(super) fn state_of<'a>(generator: Obj) -> &'a Generator {
    generator.data().expect("the bytecode keeps its own generator")
}

pub(super) fn create(vm: &mut Vm, function: Obj) -> JsResult<Obj> {
    let is_async =
        function.data::<Closure>().is_some_and(|closure| closure.shared.kind == FunctionKind::AsyncGenerator);
    let fallback = if is_async { WellKnown::AsyncGeneratorPrototype } else { WellKnown::GeneratorPrototype };
    let prototype = vm.prototype_from_constructor(function.into(), fallback)?;
    let generator = vm.new_generator(Some(prototype), function);
    if is_async {
        state_of(generator).extra.set(super::async_generators::new_queue(vm).into());
    }
    Ok(generator)
}

/// A `yield*` passes on the inner iterator's result object as it is.
pub(super) fn mark_delegating(generator: Obj) -> Value {
    state_of(generator).extra.set(Value::TRUE);
    Value::UNDEFINED
}

enum Outcome {
    Yielded(Value),
    Delegated(Value),
    Returned(Value),
}

/// GeneratorResume and GeneratorResumeAbrupt.
#[inline]
fn resume(vm: &mut Vm, this: Value, mode: ResumeMode, sent: Value) -> JsResult<Outcome> {
    let generator = this.data::<Generator>().filter(|generator| generator.kind == FunctionKind::Generator);
    let Some((object, generator)) = this.as_object().zip(generator) else {
        return Err(vm.type_error(format!("{} is not a generator", vm.describe(this))));
    };
    match (generator.state.get(), mode) {
        (GeneratorState::Running, _) => return Err(vm.type_error("Generator is already running")),
        (GeneratorState::Finished, ResumeMode::Next) => return Ok(Outcome::Returned(Value::UNDEFINED)),
        (GeneratorState::Finished, ResumeMode::Return) => return Ok(Outcome::Returned(sent)),
        (GeneratorState::Finished, ResumeMode::Throw) => return Err(vm.throw(sent)),
        (GeneratorState::Suspended, _) => generator.extra.set(Value::FALSE),
    }
    let value = vm.resume(object, mode, sent)?;
    Ok(match generator.state.get() {
        GeneratorState::Finished => Outcome::Returned(value),
        _ if generator.extra.get() == Value::TRUE => Outcome::Delegated(value),
        _ => Outcome::Yielded(value),
    })
}

fn method(vm: &mut Vm, args: Args, mode: ResumeMode) -> JsResult {
    Ok(match resume(vm, args.this(), mode, args.get(0))? {
        Outcome::Yielded(value) => vm.iterator_result(value, false).into(),
        Outcome::Returned(value) => vm.iterator_result(value, true).into(),
        Outcome::Delegated(result) => result,
    })
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    match resume(vm, this, ResumeMode::Next, Value::UNDEFINED)? {
        Outcome::Yielded(value) => Ok(Some(value)),
        Outcome::Delegated(result) if !vm.get_value(result, vm.names.done)?.to_boolean() => {
            vm.get_value(result, vm.names.value).map(Some)
        }
        _ => Ok(None),
    }
}
