//! Evaluating a graph of modules (16.2.1.6.1.3), with its cycles and top-level `await`s.

use super::{Status, record};
use crate::language::promise::{object, settlement};
use crate::{Field, JsResult, List, Obj, Value, Vm};
use std::cell::Cell;

/// The fields of a module that only evaluation uses.
pub(super) struct Evaluation {
    error: Field<Option<Value>>,
    ancestor_index: Field<usize>,
    cycle_root: Field<Option<Obj>>,
    /// Present while the module is async and has not finished.
    async_order: Field<Option<u64>>,
    promise: Field<Option<Obj>>,
    async_parents: List<Obj>,
    pending_dependencies: Field<u32>,
}

impl Evaluation {
    pub fn new(vm: &Vm) -> Self {
        Self {
            error: None.into(),
            ancestor_index: 0.into(),
            cycle_root: None.into(),
            async_order: None.into(),
            promise: None.into(),
            async_parents: List::new(vm),
            pending_dependencies: 0.into(),
        }
    }
}

#[derive(Default)]
struct AsyncCount(Cell<u64>);

fn state<'a>(module: Obj) -> &'a Evaluation {
    &record(module).evaluation
}

fn cycle_root(module: Obj) -> Obj {
    state(module).cycle_root.get().unwrap_or(module)
}

fn has_top_level_await(module: Obj) -> bool {
    record(module).interface().is_some_and(|interface| interface.has_top_level_await)
}

/// Evaluate: gives the promise of the module's end.
pub(super) fn evaluate(vm: &mut Vm, module: Obj) -> JsResult<Obj> {
    let module = cycle_root(module);
    if let Some(promise) = state(module).promise.get() {
        return Ok(promise);
    }
    let promise = vm.new_plain_promise();
    state(module).promise.set(Some(promise));
    let stack = List::new(vm);
    let result = visit(vm, module, stack);
    match vm.catch(result)? {
        Err(error) => {
            for unfinished in stack.iter() {
                record(unfinished).status.set(Status::Evaluated);
                state(unfinished).error.set(Some(error));
            }
            vm.reject_promise(promise, error);
        }
        Ok(()) if record(module).status.get() == Status::Evaluated => vm.resolve_promise(promise, Value::UNDEFINED)?,
        Ok(()) => {}
    }
    Ok(promise)
}

fn rethrow_error(vm: &Vm, module: Obj) -> JsResult<()> {
    state(module).error.get().map_or(Ok(()), |error| Err(vm.throw(error)))
}

/// InnerModuleEvaluation. A module's place on the stack serves as its depth-first index.
fn visit(vm: &mut Vm, module: Obj, stack: List<Obj>) -> JsResult<()> {
    if record(module).status.get() != Status::Linked {
        return rethrow_error(vm, module);
    }
    let (own, index) = (state(module), stack.len());
    record(module).status.set(Status::Evaluating);
    own.ancestor_index.set(index);
    stack.push(vm, module);
    for mut required in record(module).requested.iter() {
        vm.nested(|vm| visit(vm, required, stack))?;
        if record(required).status.get() == Status::Evaluating {
            own.ancestor_index.set(own.ancestor_index.get().min(state(required).ancestor_index.get()));
        } else {
            required = cycle_root(required);
            rethrow_error(vm, required)?;
        }
        if state(required).async_order.get().is_some() {
            own.pending_dependencies.set(own.pending_dependencies.get() + 1);
            state(required).async_parents.push(vm, module);
        }
    }
    let must_wait = own.pending_dependencies.get() > 0;
    if must_wait || has_top_level_await(module) {
        let count = vm.state::<AsyncCount>();
        own.async_order.set(Some(count.0.replace(count.0.get() + 1)));
    }
    if !must_wait {
        execute(vm, module)?;
    }
    if own.ancestor_index.get() == index {
        for member in stack.iter().skip(index) {
            let is_async = state(member).async_order.get().is_some();
            record(member).status.set(if is_async { Status::EvaluatingAsync } else { Status::Evaluated });
            state(member).cycle_root.set(Some(module));
        }
        stack.truncate(index);
    }
    Ok(())
}

/// ExecuteModule or ExecuteAsyncModule.
fn execute(vm: &mut Vm, module: Obj) -> JsResult<()> {
    let Some(template) = record(module).template else { return Ok(()) };
    let body = vm.instantiate(template.body.clone(), Some(record(module).context));
    let result = vm.call(body.into(), Value::UNDEFINED, &[])?;
    if has_top_level_await(module) {
        vm.on_settled(object(result), after_async_module, &[module.into()]);
    }
    Ok(())
}

fn after_async_module(vm: &mut Vm, arguments: &[Value]) -> JsResult<()> {
    let module = object(arguments[0]);
    if let Err(error) = settlement(arguments) {
        return fail(vm, module, error);
    }
    if record(module).status.get() == Status::Evaluated {
        return Ok(());
    }
    succeed(vm, module)?;
    for ready in available_ancestors(module) {
        if record(ready).status.get() == Status::Evaluated {
            continue;
        }
        let result = execute(vm, ready);
        match vm.catch(result)? {
            Err(error) => fail(vm, ready, error)?,
            Ok(()) if has_top_level_await(ready) => {}
            Ok(()) => succeed(vm, ready)?,
        }
    }
    Ok(())
}

/// GatherAvailableAncestors, in the order in which they became async. The registry keeps them alive.
fn available_ancestors(module: Obj) -> Vec<Obj> {
    let (mut ready, mut finished) = (Vec::new(), vec![module]);
    while let Some(module) = finished.pop() {
        for parent in
            state(module).async_parents.iter().filter(|&parent| state(cycle_root(parent)).error.get().is_none())
        {
            let pending = &state(parent).pending_dependencies;
            pending.set(pending.get() - 1);
            if pending.get() == 0 {
                ready.push(parent);
                finished.extend((!has_top_level_await(parent)).then_some(parent));
            }
        }
    }
    ready.sort_by_key(|&module| state(module).async_order.get());
    ready
}

fn succeed(vm: &mut Vm, module: Obj) -> JsResult<()> {
    record(module).status.set(Status::Evaluated);
    state(module).async_order.set(None);
    state(module).promise.get().map_or(Ok(()), |promise| vm.resolve_promise(promise, Value::UNDEFINED))
}

/// AsyncModuleExecutionRejected.
fn fail(vm: &mut Vm, module: Obj, error: Value) -> JsResult<()> {
    if record(module).status.get() == Status::Evaluated {
        return Ok(());
    }
    record(module).status.set(Status::Evaluated);
    state(module).async_order.set(None);
    state(module).error.set(Some(error));
    if let Some(promise) = state(module).promise.get() {
        vm.reject_promise(promise, error);
    }
    state(module).async_parents.iter().try_for_each(|parent| vm.nested(|vm| fail(vm, parent, error)))
}
