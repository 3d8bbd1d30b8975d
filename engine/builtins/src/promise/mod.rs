//! Promise (§27.2). Its core is in the runtime, which `await` needs too.

mod combinators;

use t8_runtime::language::{Capability, Promise, Settlement};
use t8_runtime::{Args, JsResult, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::operations::{record, require_new, require_slots, species_constructor};
use combinators::{Combinator, combine};

pub fn install(vm: &Vm) {
    Builtin::constructor(vm, "Promise", 1, construct, WellKnown::PromisePrototype)
        .known_as(WellKnown::Promise)
        .method("all", 1, |vm, args| combine(vm, args, Combinator::All))
        .method("allSettled", 1, |vm, args| combine(vm, args, Combinator::AllSettled))
        .method("any", 1, |vm, args| combine(vm, args, Combinator::Any))
        .method("race", 1, |vm, args| combine(vm, args, Combinator::Race))
        .method("reject", 1, |vm, args| settled(vm, args.this(), |_| Ok(Err(args.get(0)))))
        .method("resolve", 1, |vm, args| {
            vm.promise_resolve(vm.require_object(args.this())?.into(), args.get(0)).map(Value::from)
        })
        .method("try", 1, |vm, args| {
            settled(vm, args.this(), |vm| {
                let outcome = vm.call(args.get(0), Value::UNDEFINED, args.rest(1));
                vm.catch(outcome)
            })
        })
        .method("withResolvers", 0, |vm, args| {
            let Capability { promise, resolve, reject } = vm.new_promise_capability(args.this())?;
            Ok(record(vm, &[("promise", promise.into()), ("resolve", resolve), ("reject", reject)]))
        })
        .species();
    Builtin::prototype(vm, WellKnown::PromisePrototype)
        .method("catch", 1, |vm, args| vm.invoke(args.this(), vm.names.then, &[Value::UNDEFINED, args.get(0)]))
        .method("finally", 1, finally)
        .method("then", 2, then)
        .tag("Promise");
}

/// §27.2.3.1 Promise.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    require_new(vm, args)?;
    let executor = vm.require_callable(args.get(0))?;
    let promise = vm
        .prototype_from_constructor(args.new_target(), WellKnown::PromisePrototype)
        .map(|prototype| vm.new_promise(prototype))?;
    let functions = vm.resolving_functions(promise);
    let outcome = vm.call(executor, Value::UNDEFINED, &functions);
    reject_on_failure(vm, outcome.map(drop), functions[1]).map(|()| promise.into())
}

/// IfAbruptRejectPromise.
fn reject_on_failure(vm: &mut Vm, outcome: JsResult<()>, reject: Value) -> JsResult<()> {
    vm.catch(outcome)?.or_else(|reason| vm.call(reject, Value::UNDEFINED, &[reason]).map(drop))
}

/// A new promise that is resolved or rejected with what `outcome` gives.
fn settled(vm: &mut Vm, constructor: Value, outcome: impl FnOnce(&mut Vm) -> JsResult<Settlement>) -> JsResult {
    let (capability, settlement) = (vm.new_promise_capability(constructor)?, outcome(vm)?);
    let (Ok(result) | Err(result)) = settlement;
    vm.call(if settlement.is_ok() { capability.resolve } else { capability.reject }, Value::UNDEFINED, &[result])
        .map(|_| capability.promise.into())
}

/// §27.2.5.4 Promise.prototype.then.
fn then(vm: &mut Vm, args: Args) -> JsResult {
    require_slots::<Promise>(vm, args.this(), "a promise")?;
    let promise = vm.require_object(args.this())?;
    let constructor = species_constructor(vm, promise, vm.well_known(WellKnown::Promise))?;
    if vm.config.fast_paths && constructor == vm.well_known(WellKnown::Promise).into() {
        return Ok(vm.plain_promise_then(promise, args.get(0), args.get(1)).into());
    }
    let capability = vm.new_promise_capability(constructor)?;
    vm.perform_promise_then(promise, args.get(0), args.get(1), Some(capability));
    Ok(capability.promise.into())
}

/// §27.2.5.3 Promise.prototype.finally.
fn finally(vm: &mut Vm, args: Args) -> JsResult {
    fn run_then_pass_on<const FULFILLED: bool>(vm: &mut Vm, args: Args) -> JsResult {
        let result = vm.call(args.captures().get(0), Value::UNDEFINED, &[])?;
        let promise = vm.promise_resolve(args.captures().get(1), result)?;
        let pass_on = vm.new_native_closure(0, &[args.get(0)], |vm, args| {
            if FULFILLED { Ok(args.captures().get(0)) } else { Err(vm.throw(args.captures().get(0))) }
        });
        vm.invoke(promise.into(), vm.names.then, &[pass_on.into()])
    }
    let constructor = species_constructor(vm, vm.require_object(args.this())?, vm.well_known(WellKnown::Promise))?;
    let callback = args.get(0);
    let handlers = [run_then_pass_on::<true>, run_then_pass_on::<false>].map(|handler| {
        if callback.is_callable() {
            vm.new_native_closure(1, &[callback, constructor], handler).into()
        } else {
            callback
        }
    });
    vm.invoke(args.this(), vm.names.then, &handlers)
}
