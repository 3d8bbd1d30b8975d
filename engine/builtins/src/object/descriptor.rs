//! Property descriptors as objects (§6.2.6).

use t8_runtime::{Descriptor, JsResult, Key, Property, Value, Vm};

use crate::operations::optional_callback;

/// §6.2.6.5 ToPropertyDescriptor.
pub fn to_descriptor(vm: &mut Vm, value: Value) -> JsResult<Descriptor> {
    let object = vm.require_object(value)?;
    let field = |vm: &mut Vm, key: Key| vm.has_property(object, key)?.then(|| vm.get(object, key)).transpose();
    let function = |vm: &mut Vm, key| {
        let found = field(vm, key)?;
        optional_callback(vm, found.unwrap_or_default()).map(|_| found)
    };
    let descriptor = Descriptor {
        enumerable: field(vm, vm.names.enumerable)?.map(Value::to_boolean),
        configurable: field(vm, vm.names.configurable)?.map(Value::to_boolean),
        value: field(vm, vm.names.value)?,
        writable: field(vm, vm.names.writable)?.map(Value::to_boolean),
        get: function(vm, vm.names.get)?,
        set: function(vm, vm.names.set)?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(vm.type_error("A property cannot have both accessors and a value or 'writable'"));
    }
    Ok(descriptor)
}

/// §6.2.6.4 FromPropertyDescriptor.
pub fn from_descriptor(vm: &mut Vm, descriptor: Descriptor) -> JsResult {
    let (object, names) = (vm.new_plain_object(), &vm.names);
    let fields = [
        (names.value, descriptor.value),
        (names.writable, descriptor.writable.map(Value::from)),
        (names.get, descriptor.get),
        (names.set, descriptor.set),
        (names.enumerable, descriptor.enumerable.map(Value::from)),
        (names.configurable, descriptor.configurable.map(Value::from)),
    ];
    for (key, value) in fields {
        value.map_or(Ok(()), |value| vm.create_data_property(object, key, value))?;
    }
    Ok(object.into())
}

/// As [`from_descriptor`], giving `undefined` for no property.
pub fn from_property(vm: &mut Vm, property: Option<Property>) -> JsResult {
    property.map_or(Ok(Value::UNDEFINED), |property| from_descriptor(vm, property.into()))
}
