//! Arguments exotic objects (10.4.4), whose elements are the function's parameters.

use super::bindings::scope_of;
use crate::{
    Arguments, Attributes, Context, Descriptor, Exotic, Field, Gc, GcArray, JsResult, Key, Obj, Object, Payload,
    Property, Value, Vm, WellKnown,
};

struct MappedArguments {
    context: Gc<Context>,
    /// For each element that is still mapped, the parameter's slot.
    slots: GcArray<Option<u32>>,
}

impl Payload for MappedArguments {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Methods);
}

impl Object {
    /// For a mapped `arguments` object, the current value of the element that was `stored`.
    pub(crate) fn mapped_argument(&self, index: u32, stored: Value) -> Option<Value> {
        let arguments = self.data::<MappedArguments>()?;
        let slot = arguments.slots.as_slice().get(index as usize).copied().flatten();
        Some(slot.map_or(stored, |slot| arguments.context.slots()[slot as usize].get()))
    }

    /// Whether this has a `[[ParameterMap]]` slot.
    pub fn is_arguments(&self) -> bool {
        self.data::<Arguments>().is_some() || self.data::<MappedArguments>().is_some()
    }
}

/// An object like `plain`, tied to the parameters in `context`.
pub(super) fn map(vm: &Vm, plain: Obj, context: Gc<Context>) -> Obj {
    let scope = scope_of(context).expect("mapped parameters are in a context");
    let mapped = &scope.mapped_parameters[..scope.mapped_parameters.len().min(plain.length() as usize)];
    if mapped.is_empty() {
        return plain;
    }
    let keys = [vm.names.length, vm.names.callee, vm.names.symbol_iterator];
    let root = vm.shape_for::<MappedArguments>(Some(vm.well_known(WellKnown::ObjectPrototype)));
    let shape = keys.iter().fold(root, |shape, &key| shape.extend(vm, key, Attributes::HIDDEN));
    let payload = MappedArguments { context, slots: GcArray::from_slice(&vm.heap, mapped, mapped.len(), None) };
    let object = vm.new_object_of_shape_with(shape, payload, &[0, 1, 2].map(|slot| plain.slot(slot).get()));
    object.elements.set(plain.elements.get());
    object.header.length.set(plain.length());
    object
}

/// The entry of the map for `key`, and the parameter that it names.
fn parameter<'a>(object: Obj, key: Key) -> Option<(&'a Field<Option<u32>>, &'a Field<Value>)> {
    let arguments = object.data::<MappedArguments>()?;
    let entry = arguments.slots.fields().get(key.as_index()? as usize)?;
    Some((entry, &arguments.context.slots()[entry.get()? as usize]))
}

struct Methods;

impl Exotic for Methods {
    fn intercepts(&self, _vm: &Vm, key: Key) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<Option<Property>> {
        let current = |stored: Property| parameter(object, key).map_or(stored.value, |(_, variable)| variable.get());
        Ok(vm.stored_property(object, key).map(|stored| Property { value: current(stored), ..stored }))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Obj, key: Key, mut descriptor: Descriptor) -> JsResult<bool> {
        let Some((entry, variable)) = parameter(object, key) else {
            return vm.ordinary_define_own_property(object, key, descriptor);
        };
        let is_frozen = descriptor.writable == Some(false);
        if is_frozen {
            descriptor.value.get_or_insert(variable.get());
        }
        if !vm.ordinary_define_own_property(object, key, descriptor)? {
            return Ok(false);
        }
        if let Some(value) = descriptor.value {
            variable.set(value);
        }
        if is_frozen || descriptor.is_accessor() {
            entry.set(None);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<bool> {
        let is_deleted = vm.delete_found_property(object, key, vm.stored_property(object, key));
        if let Some((entry, _)) = parameter(object, key).filter(|_| is_deleted) {
            entry.set(None);
        }
        Ok(is_deleted)
    }
}
