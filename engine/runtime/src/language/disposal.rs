//! The resources of `using` and `await using`. The bytecode does the awaiting.

use crate::{Attributes, ErrorData, Field, JsResult, List, Obj, Payload, Value, Vm, WellKnown};

#[derive(Clone, Copy)]
struct Resource {
    value: Value,
    /// `None` for `await using x = null`, which still costs an `await`.
    method: Option<Value>,
    is_async: bool,
    /// `await using` has fallen back to `Symbol.dispose`.
    is_fallback: bool,
}

/// A DisposeCapability Record, with the state of DisposeResources.
pub struct DisposeStack {
    resources: List<Resource>,
    error: Field<Option<Value>>,
    needs_await: Field<bool>,
    has_awaited: Field<bool>,
}

impl Payload for DisposeStack {}

impl Vm {
    /// The `SuppressedError` for an `error` that was thrown while `suppressed` was on its way out.
    pub fn suppressed_error(&self, error: Value, suppressed: Value) -> Obj {
        let combined = self.new_object_with(self.well_known(WellKnown::SuppressedErrorPrototype), ErrorData);
        self.define_value(combined, "error", error, Attributes::HIDDEN);
        self.define_value(combined, "suppressed", suppressed, Attributes::HIDDEN);
        combined
    }
}

impl DisposeStack {
    /// An object that holds an empty stack.
    pub fn create(vm: &Vm) -> Obj {
        let stack = DisposeStack {
            resources: List::new(vm),
            error: None.into(),
            needs_await: false.into(),
            has_awaited: false.into(),
        };
        vm.new_object_with(None, stack)
    }

    /// The stack in an object that [`DisposeStack::create`] made.
    pub fn of<'a>(value: Value) -> &'a DisposeStack {
        value.data().expect("the caller keeps its own stack")
    }

    /// Adds a callback with no resource.
    pub fn defer(&self, vm: &Vm, callback: Value, is_async: bool) {
        self.resources
            .push(vm, Resource { value: Value::UNDEFINED, method: Some(callback), is_async, is_fallback: false });
    }

    /// AddDisposableResource.
    pub fn add(&self, vm: &mut Vm, value: Value, is_async: bool) -> JsResult<()> {
        let mut resource = Resource { value, method: None, is_async, is_fallback: false };
        if !value.is_nullish() {
            vm.require_object(value)?;
            if is_async {
                resource.method = vm.get_method(value, vm.names.symbol_async_dispose)?;
                resource.is_fallback = resource.method.is_none();
            }
            if resource.method.is_none() {
                let method = vm.get_method(value, vm.names.symbol_dispose)?;
                resource.method =
                    Some(method.ok_or_else(|| vm.type_error(format!("{} is not disposable", vm.describe(value))))?);
            }
        }
        if is_async || resource.method.is_some() {
            self.resources.push(vm, resource);
        }
        Ok(())
    }

    pub fn record(&self, vm: &Vm, error: Value) {
        self.error.set(Some(self.error.get().map_or(error, |earlier| vm.suppressed_error(error, earlier).into())));
    }

    /// Goes on with DisposeResources until it has something to await, which it gives. The hole ends it.
    pub fn dispose(&self, vm: &mut Vm) -> JsResult {
        loop {
            let next = self.resources.as_slice().last();
            if self.needs_await.get() && !self.has_awaited.get() && next.is_none_or(|next| !next.is_async) {
                self.needs_await.set(false);
                return Ok(Value::UNDEFINED);
            }
            let Some(resource) = self.resources.pop() else { return Ok(Value::HOLE) };
            let Some(method) = resource.method else {
                self.needs_await.set(true);
                continue;
            };
            let result = vm.call(method, resource.value, &[]);
            let mut outcome = vm.catch(result)?;
            if resource.is_fallback {
                let promise = vm.new_plain_promise();
                vm.settle_promise(promise, outcome.map(|_| Value::UNDEFINED))?;
                outcome = Ok(promise.into());
            }
            match outcome {
                Ok(result) if resource.is_async => {
                    self.has_awaited.set(true);
                    return Ok(result);
                }
                Ok(_) => {}
                Err(error) => self.record(vm, error),
            }
        }
    }

    pub fn finish(&self, vm: &Vm) -> JsResult<()> {
        self.error.get().map_or(Ok(()), |error| Err(vm.rethrow(error)))
    }
}
