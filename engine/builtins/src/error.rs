//! Error objects (§20.5).

use t8_runtime::{Args, Attributes, ErrorData, JsResult, NativeFn, Obj, Str, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::operations::{defined, for_each_of, set_unless_on_prototype};

const KINDS: [(&str, u32, WellKnown, NativeFn); 9] = [
    ("Error", 1, WellKnown::ErrorPrototype, simple::<0>),
    ("EvalError", 1, WellKnown::EvalErrorPrototype, simple::<1>),
    ("RangeError", 1, WellKnown::RangeErrorPrototype, simple::<2>),
    ("ReferenceError", 1, WellKnown::ReferenceErrorPrototype, simple::<3>),
    ("SyntaxError", 1, WellKnown::SyntaxErrorPrototype, simple::<4>),
    ("TypeError", 1, WellKnown::TypeErrorPrototype, simple::<5>),
    ("URIError", 1, WellKnown::UriErrorPrototype, simple::<6>),
    ("AggregateError", 2, WellKnown::AggregateErrorPrototype, aggregate),
    ("SuppressedError", 3, WellKnown::SuppressedErrorPrototype, suppressed),
];

pub fn install(vm: &Vm) {
    let [base, derived @ ..] = KINDS.map(|(name, length, prototype, construct)| {
        let constructor = Builtin::constructor(vm, name, length, construct, prototype);
        Builtin::prototype(vm, prototype).value("name", vm.string(name)).value("message", vm.string(""));
        constructor
    });
    derived.iter().for_each(|constructor| vm.store_prototype(constructor.object, Some(base.object)));
    base.method("isError", 1, |_, args| Ok(args.get(0).data::<ErrorData>().is_some().into())).method(
        "captureStackTrace",
        2,
        capture_stack_trace,
    );
    Builtin::prototype(vm, WellKnown::ErrorPrototype)
        .method("toString", 0, |vm, args| to_string(vm, args.this()).map(Value::from))
        .accessor("stack", stack, |vm, args| {
            set_unless_on_prototype(vm, args, WellKnown::ErrorPrototype, vm.names.stack)
        });
}

/// The steps that all error constructors share, with §20.5.8.1 InstallErrorCause.
fn create(vm: &mut Vm, args: Args, prototype: WellKnown, message: Value, options: Value) -> JsResult<Obj> {
    let prototype = vm.prototype_from_constructor(args.new_target(), prototype)?;
    let error = vm.new_object_with(prototype, ErrorData);
    if let Some(message) = defined(message) {
        let message = vm.to_string(message)?;
        vm.define_value(error, vm.names.message, message, Attributes::HIDDEN);
    }
    if let Some(options) = options.as_object()
        && vm.has_property(options, "cause")?
    {
        let cause = vm.get(options, "cause")?;
        vm.define_value(error, "cause", cause, Attributes::HIDDEN);
    }
    Ok(error)
}

/// §20.5.1.1 Error and §20.5.6.1.1 NativeError.
fn simple<const KIND: usize>(vm: &mut Vm, args: Args) -> JsResult {
    create(vm, args, KINDS[KIND].2, args.get(0), args.get(1)).map(Value::from)
}

/// §20.5.7.1.1 AggregateError.
fn aggregate(vm: &mut Vm, args: Args) -> JsResult {
    let error = create(vm, args, WellKnown::AggregateErrorPrototype, args.get(1), args.get(2))?;
    let errors = vm.new_array(&[]);
    for_each_of(vm, args.get(0), &mut |vm, item| {
        vm.push_element(errors, item);
        Ok(())
    })?;
    Ok(Builtin::of(vm, error).value("errors", errors).object.into())
}

/// SuppressedError.
fn suppressed(vm: &mut Vm, args: Args) -> JsResult {
    let error = create(vm, args, WellKnown::SuppressedErrorPrototype, args.get(2), Value::UNDEFINED)?;
    Ok(Builtin::of(vm, error).value("error", args.get(0)).value("suppressed", args.get(1)).object.into())
}

/// §20.5.3.4 Error.prototype.toString.
fn to_string(vm: &mut Vm, error: Value) -> JsResult<Str> {
    let error = vm.require_object(error)?;
    let part = |vm: &mut Vm, key, default| match defined(vm.get(error, key)?) {
        Some(value) => vm.to_string(value),
        None => Ok(vm.string(default)),
    };
    let (name, message) = (part(vm, vm.names.name, "Error")?, part(vm, vm.names.message, "")?);
    let separator = vm.string(if name.is_empty() || message.is_empty() { "" } else { ": " });
    vm.concat(vm.concat(name, separator)?, message)
}

/// The first line of what other engines give. It names no frames, and so is the same in every tier.
fn stack(vm: &mut Vm, args: Args) -> JsResult {
    let is_error = vm.require_object(args.this())?.data::<ErrorData>().is_some();
    Ok(if is_error { vm.string(&vm.describe(args.this())).into() } else { Value::UNDEFINED })
}

/// V8's extension, which libraries call without checking for it.
fn capture_stack_trace(vm: &mut Vm, args: Args) -> JsResult {
    let object = vm.require_object(args.get(0))?;
    let descriptor = t8_runtime::Descriptor::data(vm.string(&vm.describe(object.into())).into(), Attributes::HIDDEN);
    vm.define_property_or_throw(object, vm.names.stack, descriptor).map(|()| Value::UNDEFINED)
}
