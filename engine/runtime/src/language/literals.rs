//! The slow parts of object literals, and template objects.

use crate::{Attributes, Closure, Descriptor, JsResult, Key, List, Obj, Value, Vm};
use t8_bytecode::MethodKind;

fn frozen_array(vm: &mut Vm, strings: Value, raw: Option<Obj>) -> JsResult<Obj> {
    let array = vm.new_array(&[]);
    for (&string, index) in strings.as_list().expect("a site holds lists").as_slice().iter().zip(0..) {
        vm.define_value(array, Key::index(index), string, Attributes::ENUMERABLE);
    }
    if let Some(raw) = raw {
        vm.define_value(array, "raw", raw, Attributes::NONE);
    }
    vm.define_property_or_throw(array, vm.names.length, Descriptor { writable: Some(false), ..Descriptor::default() })?;
    vm.ordinary_prevent_extensions(array);
    Ok(array)
}

/// GetTemplateObject (13.2.8.4). A site is a constant, so each realm has its own.
pub(super) fn template_object(vm: &mut Vm, site: Value) -> JsResult {
    let site = site.as_list().expect("a site is a list");
    if site.get(2).is_undefined() {
        let raw = frozen_array(vm, site.get(1), None)?;
        site.set(2, frozen_array(vm, site.get(0), Some(raw))?.into());
    }
    Ok(site.get(2))
}

/// SetFunctionName (10.2.9).
pub(super) fn set_function_name(vm: &mut Vm, function: Obj, key: Value, kind: MethodKind) -> JsResult<()> {
    let key = vm.to_key(key)?;
    let name = vm.concat(vm.string(kind.prefix()), vm.function_name(key))?;
    vm.materialise(function);
    vm.define_value(function, vm.names.name, name, Attributes::CONFIGURABLE);
    Ok(())
}

pub(super) fn define_method(
    vm: &mut Vm,
    object: Obj,
    key: Value,
    function: Obj,
    kind: MethodKind,
    is_enumerable: bool,
) -> JsResult<()> {
    if function.data::<Closure>().is_some_and(|closure| closure.shared.info.template.name.is_empty()) {
        set_function_name(vm, function, key, kind)?;
    }
    let accessor = Descriptor { enumerable: Some(is_enumerable), configurable: Some(true), ..Descriptor::default() };
    let descriptor = match kind {
        MethodKind::Method => {
            Descriptor::data(function.into(), Attributes::DEFAULT.with(Attributes::ENUMERABLE, is_enumerable))
        }
        MethodKind::Getter => Descriptor { get: Some(function.into()), ..accessor },
        MethodKind::Setter => Descriptor { set: Some(function.into()), ..accessor },
    };
    let key = vm.to_key(key)?;
    vm.define_property_or_throw(object, key, descriptor)
}

/// CopyDataProperties (7.3.25).
pub(super) fn copy_data_properties(vm: &mut Vm, target: Obj, source: Value, excluded: &[Value]) -> JsResult<()> {
    if source.is_nullish() {
        return Ok(());
    }
    let excluded_keys = List::new(vm);
    for &key in excluded {
        let key = vm.to_key(key)?;
        excluded_keys.push(vm, key);
    }
    let source = vm.to_object(source)?;
    for key in vm.own_keys(source)?.iter().filter(|key| !excluded_keys.as_slice().contains(key)) {
        if vm.get_own_property(source, key)?.is_some_and(|property| property.is_enumerable()) {
            let value = vm.get(source, key)?;
            vm.create_data_property(target, key, value)?;
        }
    }
    Ok(())
}
