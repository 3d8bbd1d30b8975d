//! The internal methods of ordinary objects and arrays (10.1, 10.4.2).

use crate::{
    Attributes, Descriptor, ElementKind, JsResult, Key, Kind, List, Obj, Object, Property, Value, Vm, WellKnown,
};

impl Vm {
    pub fn ordinary_set_prototype_of(&self, object: Obj, prototype: Option<Obj>) -> bool {
        if prototype == object.prototype() {
            return true;
        }
        let immutable =
            object.prototype().is_none() && self.realms().any(|realm| realm.get(WellKnown::ObjectPrototype) == object);
        // Only something that is already a prototype can be further up the new chain. A proxy ends the walk.
        let mut chain = std::iter::successors(prototype, |link| link.prototype());
        let cyclic = prototype == Some(object) || (object.shape().is_prototype && chain.any(|link| link == object));
        if immutable || cyclic || !object.shape().extensible {
            return false;
        }
        self.store_prototype(object, prototype);
        true
    }

    pub fn ordinary_prevent_extensions(&self, object: Obj) {
        if object.shape().extensible {
            self.reshape(object, |shape| shape.extensible = false);
        }
    }

    pub fn ordinary_define_own_property(&mut self, object: Obj, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        if object.kind() == Kind::Array {
            if key == self.names.length {
                return self.define_array_length(object, descriptor);
            }
            if object.has_flag(Object::READ_ONLY_LENGTH) && key.as_index().is_some_and(|index| index >= object.length())
            {
                return Ok(false);
            }
        }
        let current = self.stored_property(object, key);
        let Some(property) = descriptor.apply_to(self, current, object.shape().extensible) else { return Ok(false) };
        if let Some(index) = key.as_index() {
            if property.attributes == Attributes::DEFAULT && self.store_dense_element(object, index, property.value) {
                return Ok(true);
            }
            if object.has_too_many_elements_for_sparse() {
                return Err(self.range_error("The array has too many elements"));
            }
        }
        if current.is_none() && object.shape().property_count() >= Object::MAX_PROPERTIES as usize {
            return Err(self.range_error("The object has too many properties"));
        }
        self.store_property(object, key, property);
        Ok(true)
    }

    #[inline]
    pub fn value_of_property(&mut self, property: Property, receiver: Value) -> JsResult {
        if property.is_accessor() && !property.value.is_undefined() {
            self.call(property.value, receiver, &[])
        } else {
            Ok(property.value)
        }
    }

    /// OrdinarySetWithOwnDescriptor (10.1.9.2), once the chain has been searched.
    pub fn set_through_property(
        &mut self,
        found: Option<Property>,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        match found {
            Some(property) if property.is_accessor() && !property.setter.is_undefined() => {
                return self.call(property.setter, receiver, &[value]).map(|_| true);
            }
            Some(property) if !property.is_writable() => return Ok(false),
            _ => {}
        }
        let Some(receiver) = receiver.as_object() else { return Ok(false) };
        let descriptor = match self.get_own_property(receiver, key)? {
            Some(existing) if !existing.is_writable() => return Ok(false),
            Some(_) => Descriptor { value: Some(value), ..Descriptor::default() },
            None => Descriptor::data(value, Attributes::DEFAULT),
        };
        self.define_own_property(receiver, key, descriptor)
    }

    pub fn delete_found_property(&self, object: Obj, key: Key, found: Option<Property>) -> bool {
        let deletable = found.is_none_or(|property| property.is_configurable());
        if deletable {
            self.remove_property(object, key);
        }
        deletable
    }

    pub fn ordinary_own_keys(&self, object: Obj) -> List<Key> {
        self.materialise(object);
        let keys = List::new(self);
        if object.shape().elements == ElementKind::Sparse {
            self.sparse_indices(object, 0..u32::MAX).into_iter().for_each(|index| keys.push(self, Key::index(index)));
        } else if object.kind() != Kind::TypedArray {
            let present = (0..object.length()).filter(|&index| object.dense_element(index).is_some());
            present.for_each(|index| keys.push(self, Key::index(index)));
        }
        if object.kind() == Kind::Array {
            keys.push(self, self.names.length);
        }
        let named = object.shape().entries().iter().filter_map(|entry| entry.key);
        named.clone().filter(|key| key.as_string().is_some()).for_each(|key| keys.push(self, key));
        named.filter(|key| key.as_symbol().is_some() && !key.is_private()).for_each(|key| keys.push(self, key));
        keys
    }
}
