//! `object[key]`, with the feedback that it records.

use crate::{
    Access, Cache, CacheEntry, ElementKind, Gc, Handler, JsResult, Key, Kind, Obj, Shape, TypedArray, Value, Vm,
};

impl Cache {
    /// Whether the cache is, or can become, one for this name.
    #[inline]
    fn accept_name(&self, key: Key) -> bool {
        if self.is_unused() {
            self.key.set(key.raw().bits());
        } else if self.key.get() != key.raw().bits() {
            self.give_up();
        }
        !self.is_megamorphic()
    }

    /// Notes an access by index. `after` is the shape that it left.
    fn record_element(
        &self,
        vm: &Vm,
        receiver: Value,
        before: Option<Gc<Shape>>,
        after: Option<Gc<Shape>>,
        out_of_bounds: bool,
    ) {
        if self.is_megamorphic() {
            return;
        }
        let (Some(shape), Some(after), 0, true) = (before, after, self.key.get(), vm.config.fast_paths) else {
            return self.give_up();
        };
        let (handler, offset) = match receiver.data::<TypedArray>() {
            Some(array) => (Handler::TypedElement, array.kind as i32),
            None if receiver.is_string() => (Handler::Character, 0),
            None if receiver.is_object() && !after.is_exotic() && after.elements != ElementKind::Sparse => {
                (Handler::Element, 0)
            }
            None => return self.give_up(),
        };
        let mut entry = CacheEntry { out_of_bounds, ..CacheEntry::new(shape, handler, offset, after.address() as u64) };
        let Some(known) = self.find(shape) else { return self.insert(vm, entry) };
        entry.out_of_bounds |= known.get().out_of_bounds;
        if handler == Handler::Element && after.elements.join(known.get().next_shape().elements) != after.elements {
            entry.data = known.get().data;
        }
        known.set(entry);
    }
}

impl Vm {
    #[inline]
    fn element_of(&self, receiver: Value, index: u32) -> Option<Value> {
        match receiver.as_object() {
            Some(object) if object.kind() == Kind::TypedArray => self.typed_element(object, index as usize),
            Some(object) => object.own_element(index),
            None => Some(self.string_from_unit(receiver.as_string()?.chars(self).get(index as usize)?).into()),
        }
    }

    /// Stores an element if that can run no JavaScript and cannot fail.
    #[inline]
    pub(crate) fn try_store_element(&self, object: Obj, index: u32, value: Value) -> bool {
        let shape = object.shape();
        if object.kind() == Kind::TypedArray {
            return self.config.fast_paths && self.store_typed_element(object, index as usize, value);
        }
        let may_add = || !shape.is_dictionary && self.no_inherited_elements();
        self.config.fast_paths
            && !shape.is_exotic()
            && (object.dense_element(index).is_some() || may_add())
            && self.store_dense_element(object, index, value)
    }

    #[inline(never)]
    pub fn load_keyed(&mut self, receiver: Value, key: Value, cache: Gc<Cache>) -> JsResult {
        if let Some(index) = key.as_whole() {
            let element = self.element_of(receiver, index as u32).filter(|_| index >= 0 && self.config.fast_paths);
            let shape = self.cache_shape(receiver).filter(|_| index >= 0);
            if element.is_none() || shape.and_then(|shape| cache.find(shape)).is_none() {
                cache.record_element(self, receiver, shape, shape, element.is_none());
            }
            if let Some(element) = element {
                return Ok(element);
            }
        }
        let name = self.key_of_access(receiver, key, cache, false)?;
        if name.as_index().is_none() && cache.accept_name(name) {
            self.load_named(receiver, name, cache)
        } else {
            self.get_value(receiver, name)
        }
    }

    fn key_of_access(&mut self, receiver: Value, key: Value, cache: Gc<Cache>, setting: bool) -> JsResult<Key> {
        let name = if receiver.is_nullish() && key.is_object() { None } else { Some(self.to_key(key)?) };
        // Compiled code compares the key as it comes, so only an index or the very name will do for feedback.
        if receiver.is_nullish() || name.is_some_and(|name| key.as_whole().is_none() && name.raw() != key) {
            cache.give_up();
        }
        name.filter(|_| !receiver.is_nullish()).ok_or_else(|| self.nullish_access(receiver, name, setting))
    }

    /// Stores an element as the cache's entry for the object's shape allows, if that leaves the shape as it is.
    #[inline(always)]
    pub fn store_cached_element(&self, object: Obj, index: u32, value: Value, cache: &Cache) -> Option<()> {
        let (entry, kind) = (cache.find(object.shape())?.get(), object.shape().elements);
        if entry.handler == Handler::TypedElement {
            return (index < object.length() && self.store_typed_element(object, index as usize, value)).then_some(());
        }
        if entry.handler != Handler::Element || !(value.is_int() || kind.join(ElementKind::of(value)) == kind) {
            return None;
        }
        let element = object.elements().fields().get(index as usize)?;
        if element.get().is_hole() {
            // Only a store that added an element to this very shape sets the flag.
            (entry.out_of_bounds && index <= object.length() && self.no_inherited_elements()).then_some(())?;
            object.header.length.set(object.length().max(index + 1));
        }
        element.set(value);
        Some(())
    }

    /// A store or a definition.
    #[inline(never)]
    pub fn store_keyed(
        &mut self,
        access: Access,
        receiver: Value,
        key: Value,
        value: Value,
        strict: bool,
        cache: Gc<Cache>,
    ) -> JsResult<()> {
        if let Some((object, index)) =
            receiver.as_object().zip(key.as_whole().filter(|&index| index >= 0 && access == Access::Store))
        {
            let (shape, index) = (object.shape(), index as u32);
            if self.store_cached_element(object, index, value, &cache).is_some() {
                return Ok(());
            }
            let (length, typed) = (object.length(), object.kind() == Kind::TypedArray);
            let was_there = if typed { index < length } else { object.dense_element(index).is_some() };
            if self.try_store_element(object, index, value) {
                // Compiled code only appends, and a prototype's new elements have to be reported.
                let usable = typed || (index <= length && !shape.is_prototype && !shape.class.lazy);
                if !was_there || shape != object.shape() || cache.find(shape).is_none() {
                    cache.record_element(self, receiver, usable.then_some(shape), Some(object.shape()), !was_there);
                }
                return Ok(());
            }
        }
        let name = self.key_of_access(receiver, key, cache, true)?;
        if name.as_index().is_none() && cache.accept_name(name) {
            return self.store_named(access, receiver, name, value, strict, cache);
        }
        cache.give_up();
        match access {
            Access::Define => self.create_data_property(self.require_object(receiver)?, name, value),
            _ => self.put_value(receiver, name, value, strict),
        }
    }
}
