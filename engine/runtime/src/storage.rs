//! Reading, adding, changing and removing an object's own properties, with no checks. Every such change passes
//! through here, and so this is where the facts that caches and compiled code rely on are reported broken.

use crate::shape::Class;
use crate::table::{Entry, Table};
use crate::{
    Attributes, ElementKind, Fact, Gc, GcArray, GlobalCell, IntoKey, Key, Kind, Obj, Object, Property, Shape, Value, Vm,
};

impl Vm {
    /// The slot and attributes of a property that is not a dense element.
    #[inline]
    pub(crate) fn find_slot(&self, object: Obj, key: Key) -> Option<(usize, Attributes)> {
        let names = &self.names;
        if object.shape().class.lazy && (key == names.length || key == names.name || key == names.prototype) {
            self.materialise(object);
        }
        object.shape().find(self, key)
    }

    #[inline]
    pub(crate) fn read_slot(&self, object: Obj, slot: usize, attributes: Attributes) -> Property {
        let mut value = object.slot(slot).get();
        if object.shape().is_global {
            value = GlobalCell::from_value(value).value.get();
        }
        match value.as_list().filter(|_| attributes.has(Attributes::ACCESSOR)) {
            Some(pair) => Property { value: pair.get(0), setter: pair.get(1), attributes },
            None => Property::data(value, attributes),
        }
    }

    /// The own property as it is stored, whatever an exotic object would say.
    #[inline]
    pub fn stored_property(&self, object: Obj, key: Key) -> Option<Property> {
        match key.as_index() {
            Some(index) if object.shape().elements != ElementKind::Sparse => {
                object.dense_element(index).map(|value| Property::data(value, Attributes::DEFAULT))
            }
            _ if key == self.names.length && object.kind() == Kind::Array => Some(object.length_property()),
            _ => self.find_slot(object, key).map(|(slot, attributes)| self.read_slot(object, slot, attributes)),
        }
    }

    /// Adds or replaces a data property whatever is there. For setting objects up; not for an array's `length`.
    #[inline]
    pub fn define_value(&self, object: Obj, key: impl IntoKey, value: impl Into<Value>, attributes: Attributes) {
        self.store_property(object, key.into_key(self), Property::data(value.into(), attributes));
    }

    pub fn store_property(&self, object: Obj, key: Key, property: Property) {
        if let Some(index) = key.as_index() {
            if property.attributes == Attributes::DEFAULT && self.store_dense_element(object, index, property.value) {
                return;
            }
            self.make_sparse(object);
            if object.kind() == Kind::Array && index >= object.length() {
                object.header.length.set(index + 1);
            }
        }
        let attributes = property.attributes;
        let value = if property.is_accessor() {
            self.new_list(&[property.value, property.setter]).into()
        } else {
            property.value
        };
        match self.find_slot(object, key) {
            None => {
                self.add_slot(object, key, value, attributes);
                if key.as_index().is_some() && object.shape().property_count().is_power_of_two() {
                    self.make_dense_if_full(object);
                }
            }
            Some((slot, old)) if old == attributes && !property.is_accessor() => {
                self.write_slot(object, key, slot, value)
            }
            Some((slot, _)) => {
                self.forget_slot(object, key, slot);
                self.own_table(object).entries.set(slot, Entry { key: Some(key), attributes });
                object.slot(slot).set(self.slot_contents(object, value, attributes));
            }
        }
    }

    /// Gives dense elements back to an object that has filled up, such as an array that is written from its end.
    fn make_dense_if_full(&self, object: Obj) {
        const LEAST_SHARE: usize = 16;
        let shape = object.shape();
        let is_plain = shape.extensible && !shape.is_prototype && !shape.is_global && !shape.is_exotic();
        let entries =
            shape.entries().iter().enumerate().filter_map(|(slot, entry)| Some((slot, entry.key?, entry.attributes)));
        let indexed = entries.clone().filter_map(|(slot, key, attributes)| Some((slot, key.as_index()?, attributes)));
        let named = entries.filter(|(_, key, _)| key.as_index().is_none());
        let length = indexed.clone().map(|(_, index, _)| index + 1).fold(object.length(), u32::max);
        if !is_plain
            || object.has_flag(Object::READ_ONLY_LENGTH)
            || length > Object::MAX_DENSE_LENGTH
            || indexed.clone().count() * LEAST_SHARE < length as usize
            || indexed.clone().any(|(.., attributes)| attributes != Attributes::DEFAULT)
        {
            return;
        }
        let elements = GcArray::new(&self.heap, length as usize, Value::HOLE);
        indexed.for_each(|(slot, index, _)| elements.set(index as usize, object.slot(slot).get()));
        // Nothing collects before these are back in the object.
        let fields: Vec<_> = named.map(|(slot, key, attributes)| (key, object.slot(slot).get(), attributes)).collect();
        let narrowest = ElementKind::of_all(elements.as_slice());
        let kind =
            if object.kind() == Kind::Array { narrowest.join(ElementKind::HoleySmi) } else { ElementKind::Holey };
        self.change_shape(object, self.root_shape(shape.prototype, shape.class, kind));
        object.slots.set(self.empty_list());
        object.elements.set(elements.address());
        object.header.length.set(length);
        fields.into_iter().for_each(|(key, value, attributes)| self.add_slot(object, key, value, attributes));
    }

    fn slot_contents(&self, object: Obj, value: Value, attributes: Attributes) -> Value {
        if object.shape().is_global {
            GlobalCell::create(self, value, attributes.has(Attributes::WRITABLE))
        } else {
            value
        }
    }

    #[inline]
    pub(crate) fn write_slot(&self, object: Obj, key: Key, slot: usize, value: Value) {
        if object.shape().is_global {
            return self.write_cell(GlobalCell::from_value(object.slot(slot).get()), value);
        }
        if object.slot(slot).get() != value {
            if object.shape().is_prototype {
                self.invalidate(Fact::InheritedValue(key));
            }
            self.reassign(key);
            self.note_prototype_property(object, key);
        }
        object.slot(slot).set(value);
    }

    pub(crate) fn add_slot(&self, object: Obj, key: Key, value: Value, attributes: Attributes) {
        self.materialise(object);
        let shape = object.shape();
        let slot = shape.property_count();
        match (!shape.is_dictionary)
            .then(|| shape.with_property(self, key, attributes, Shape::MAX_KEYED_FIELDS))
            .flatten()
        {
            Some(next) => self.change_shape(object, next),
            None => {
                let table = if shape.is_dictionary { shape.table.get() } else { None };
                table.unwrap_or_else(|| self.own_table(object)).push(self, key, attributes);
                object.shape().count.set(slot as u32 + 1);
                object.shape().enumerable_keys.set(None);
                self.note_layout_change(object, key);
            }
        }
        object.grow_for(self, shape.location(slot));
        object.slot(slot).set(self.slot_contents(object, value, attributes));
    }

    fn note_layout_change(&self, object: Obj, key: Key) {
        if object.shape().is_prototype {
            self.invalidate(if key.as_index().is_some() { Fact::NoInheritedElements } else { Fact::InheritedKey(key) });
        }
    }

    fn forget_slot(&self, object: Obj, key: Key, slot: usize) {
        if object.shape().is_global {
            self.retire_cell(GlobalCell::from_value(object.slot(slot).get()));
        }
        self.reassign(key);
        self.note_layout_change(object, key);
        self.note_prototype_property(object, key);
    }

    pub fn remove_property(&self, object: Obj, key: Key) {
        if let Some(index) = key.as_index().filter(|_| object.shape().elements != ElementKind::Sparse) {
            return self.remove_dense_element(object, index);
        }
        let Some((slot, _)) = self.find_slot(object, key) else { return };
        self.forget_slot(object, key, slot);
        let table = self.own_table(object);
        table.entries.set(slot, Entry { key: None, attributes: Attributes::NONE });
        object.slot(slot).set(Value::UNDEFINED);
        table.deleted.set(table.deleted.get() + 1);
        // Caches hold a prototype's slot numbers without checking its shape, so those never move.
        if table.deleted.get() as usize > 8 + table.entries.len() / 2 && !object.shape().is_prototype {
            self.compact(object);
        }
    }

    fn compact(&self, object: Obj) {
        let (shape, table) = (object.shape(), Table::new(self, &[]));
        for (slot, entry) in shape.entries().iter().enumerate() {
            if let Some(key) = entry.key {
                object.slot(table.entries.len()).set(object.slot(slot).get());
                table.push(self, key, entry.attributes);
            }
        }
        shape.table.set(Some(table));
        shape.count.set(table.entries.len() as u32);
    }

    /// Gives the object a dictionary shape that nothing has cached, changed by `change`.
    pub(crate) fn reshape(&self, object: Obj, change: impl FnOnce(&mut Shape)) -> Gc<Shape> {
        self.materialise(object);
        let mut shape = object.shape().copy();
        if !shape.is_dictionary {
            shape.table.set(Some(Table::new(self, shape.entries())));
            shape.is_dictionary = true;
        }
        change(&mut shape);
        self.change_shape(object, self.heap.allocate(shape));
        object.shape()
    }

    fn own_table(&self, object: Obj) -> Gc<Table> {
        self.reshape(object, |_| {}).table.get().expect("a dictionary has a table")
    }

    /// Starts watching an object that others inherit from, or that serves as a namespace such as `Math`.
    #[inline]
    pub fn make_prototype(&self, object: Obj) -> Gc<Shape> {
        if object.shape().is_prototype {
            return object.shape();
        }
        let shape = self.reshape(object, |shape| shape.is_prototype = true);
        let has_elements = shape.class.exotic.is_some_and(|exotic| exotic.has_elements(object));
        if has_elements || object.length() > 0 || shape.elements == ElementKind::Sparse {
            self.invalidate(Fact::NoInheritedElements);
        }
        shape
    }

    /// Changes the prototype, with no checks.
    pub fn store_prototype(&self, object: Obj, prototype: Option<Obj>) {
        self.materialise(object);
        prototype.inspect(|&prototype| _ = self.make_prototype(prototype));
        let shape = object.shape();
        if !shape.is_dictionary {
            return self.change_shape(object, shape.rebased(self, prototype, shape.elements));
        }
        if shape.is_prototype {
            self.invalidate(Fact::PrototypeChains);
        }
        self.reshape(object, |shape| shape.prototype = prototype);
    }

    /// Gives a function the properties that it was made without.
    #[inline]
    pub(crate) fn materialise(&self, object: Obj) {
        let shape = object.shape();
        if shape.class.lazy {
            let class = Class { lazy: false, ..shape.class };
            self.change_shape(object, self.root_shape(shape.prototype, class, shape.elements));
            self.define_function_properties(object);
        }
    }

    /// An array of values for the engine's own use.
    #[inline]
    pub fn new_list(&self, values: &[Value]) -> GcArray<Value> {
        if values.is_empty() {
            self.empty_list()
        } else {
            GcArray::from_slice(&self.heap, values, values.len(), Value::HOLE)
        }
    }
}
