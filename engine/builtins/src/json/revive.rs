//! Passes parsed JSON through a reviver (§25.5.1.1).

use t8_runtime::{Attributes, Descriptor, JsResult, Key, Obj, Value, Vm};

use super::parse::Record;
use crate::object::enumerable_string_keys;

/// `parsed` is the record of the whole text.
pub fn revive(vm: &mut Vm, parsed: Value, reviver: Value) -> JsResult {
    let (root, record) = (vm.new_plain_object(), parsed.data::<Record>());
    vm.define_value(root, vm.names.empty, record.map_or(parsed, |record| record.value), Attributes::DEFAULT);
    internalize(vm, root, vm.names.empty, reviver, record)
}

/// InternalizeJSONProperty.
fn internalize(vm: &mut Vm, holder: Obj, key: Key, reviver: Value, record: Option<&Record>) -> JsResult {
    let (value, context) = (vm.get(holder, key)?, vm.new_plain_object());
    let record = record.filter(|record| record.value.same_value(vm, value));
    if let Some(object) = value.as_object() {
        let revive_member = |vm: &mut Vm, key: Key| {
            vm.charge(1)?;
            let record = record.and_then(|record| vm.peek(record.members?, key)?.data());
            match vm.nested(|vm| internalize(vm, object, key, reviver, record))? {
                Value::UNDEFINED => vm.delete(object, key),
                revived => vm.define_own_property(object, key, Descriptor::data(revived, Attributes::DEFAULT)),
            }
            .map(drop)
        };
        if vm.is_array(value)? {
            (0..vm.length_of_array_like(object)?).try_for_each(|index| revive_member(vm, vm.key(index)))?;
        } else {
            enumerable_string_keys(vm, object)?.iter().try_for_each(|&key| revive_member(vm, Key::from_raw(key)))?;
        }
    } else if let Some(record) = record {
        vm.define_value(context, "source", record.source, Attributes::DEFAULT);
    }
    vm.call(reviver, holder.into(), &[key.to_value(vm), value, context.into()])
}
