//! Module namespace exotic objects (10.4.6).

use super::{link, read_binding, record};
use crate::{Attributes, Chars, Descriptor, Exotic, JsResult, Key, List, Obj, Payload, Property, Value, Vm};

struct Namespace {
    /// In the order of their code units.
    names: List<Key>,
    /// For each name, a list of the two values that `read_binding` takes.
    bindings: Obj,
}

impl Payload for Namespace {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&Methods);
}

/// GetModuleNamespace (16.2.1.13).
pub(super) fn of(vm: &mut Vm, module: Obj) -> JsResult<Obj> {
    if let Some(namespace) = record(module).namespace.get() {
        return Ok(namespace);
    }
    let (names, bindings) = (List::new(vm), vm.new_object(None));
    let namespace = vm.new_object_with(None, Namespace { names, bindings });
    vm.define_value(namespace, vm.names.symbol_to_string_tag, vm.string("Module"), Attributes::NONE);
    vm.ordinary_prevent_extensions(namespace);
    // Set first, since a module may export its own namespace.
    record(module).namespace.set(Some(namespace));
    for name in link::exported_names(module) {
        let resolution = link::resolve_export(vm, module, &name, &mut Default::default())?;
        if let Some(binding) = vm.nested(|vm| resolution.binding(vm))? {
            let key = vm.key(Chars::Utf16(&name));
            names.push(vm, key);
            vm.define_value(bindings, key, vm.new_list(&binding), Attributes::DEFAULT);
        }
    }
    Ok(namespace)
}

fn slots<'a>(object: Obj) -> &'a Namespace {
    object.data().expect("these methods belong to namespaces")
}

struct Methods;

impl Exotic for Methods {
    fn intercepts(&self, _vm: &Vm, key: Key) -> bool {
        key.as_symbol().is_none()
    }

    fn get_own_property(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<Option<Property>> {
        let Some(binding) = vm.stored_property(slots(object).bindings, key).and_then(|found| found.value.as_list())
        else {
            return Ok(None);
        };
        match read_binding(binding.get(0), binding.get(1)) {
            Value::HOLE => Err(vm.uninitialised(key)),
            value => Ok(Some(Property::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE))),
        }
    }

    fn define_own_property(&self, vm: &mut Vm, object: Obj, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let Some(current) = self.get_own_property(vm, object, key)? else { return Ok(false) };
        let result = descriptor.apply_to(vm, Some(current), false);
        Ok(result.is_some_and(|result| result.is_writable() && result.value.same_value(vm, current.value)))
    }

    fn has_property(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<bool> {
        Ok(vm.stored_property(slots(object).bindings, key).is_some())
    }

    fn set(&self, _vm: &mut Vm, _object: Obj, _key: Key, _value: Value, _receiver: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, vm: &mut Vm, object: Obj, key: Key) -> JsResult<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Obj) -> JsResult<List<Key>> {
        let keys = List::from_slice(vm, slots(object).names.as_slice());
        keys.push(vm, vm.names.symbol_to_string_tag);
        Ok(keys)
    }
}
