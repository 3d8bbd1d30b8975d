//! Indexed properties, and arrays.

use crate::shape::Class;
use crate::{Attributes, Descriptor, Fact, Gc, GcArray, JsResult, Key, Kind, Obj, Object, Property, Shape, Value, Vm};

/// What an object's dense elements may hold. Every kind stores boxed values, so a transition only changes the shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum ElementKind {
    PackedSmi,
    HoleySmi,
    /// Any numbers.
    PackedDouble,
    HoleyDouble,
    Packed,
    /// Also the kind of every object that is not an array.
    Holey,
    /// No dense elements: indices are kept with the named properties.
    Sparse,
}

impl ElementKind {
    pub const DENSE: [ElementKind; 6] =
        [Self::PackedSmi, Self::HoleySmi, Self::PackedDouble, Self::HoleyDouble, Self::Packed, Self::Holey];

    /// The narrowest kind that can hold `value`.
    #[inline(always)]
    pub fn of(value: Value) -> ElementKind {
        match value {
            _ if value.is_int() => ElementKind::PackedSmi,
            _ if value.is_number() => ElementKind::PackedDouble,
            Value::HOLE => ElementKind::HoleySmi,
            _ => ElementKind::Packed,
        }
    }

    /// The narrowest kind that can hold all of `values`.
    #[inline]
    pub fn of_all(values: &[Value]) -> ElementKind {
        let (mut lowest, mut holey) = (u64::MAX, false);
        for value in values {
            holey |= value.is_hole();
            lowest = lowest.min(if value.is_hole() { u64::MAX } else { value.bits() });
        }
        let width = usize::from(lowest < Value::INT_TAG) + usize::from(lowest < Value::DOUBLE_OFFSET);
        ElementKind::DENSE[2 * width + usize::from(holey)]
    }

    /// The narrowest dense kind that covers both.
    #[inline(always)]
    pub fn join(self, other: ElementKind) -> ElementKind {
        let (left, right) = (self as usize, other as usize);
        ElementKind::DENSE[(left.max(right) | (left | right) & 1).min(5)]
    }

    pub fn is_holey(self) -> bool {
        self as u8 & 1 == 1
    }

    pub fn holds_only_smis(self) -> bool {
        self as u8 <= ElementKind::HoleySmi as u8
    }

    pub fn holds_only_numbers(self) -> bool {
        self as u8 <= ElementKind::HoleyDouble as u8
    }
}

impl Object {
    /// Longer arrays are sparse.
    pub const MAX_DENSE_LENGTH: u32 = 1 << 25;
    /// The most properties that are not dense elements.
    pub const MAX_PROPERTIES: u32 = 1 << 23;
    /// A store further than this past the end makes the elements sparse.
    const MAX_GAP: u32 = 1024;

    #[inline(always)]
    pub fn dense_element(&self, index: u32) -> Option<Value> {
        self.elements().fields().get(index as usize).map(|field| field.get()).filter(|value| !value.is_hole())
    }

    /// What `[[Get]]` gives for an index that is among the dense elements.
    #[inline(always)]
    pub fn own_element(&self, index: u32) -> Option<Value> {
        let stored = self.dense_element(index)?;
        if self.shape().is_exotic() { self.mapped_argument(index, stored) } else { Some(stored) }
    }

    pub(crate) fn has_too_many_elements_for_sparse(&self) -> bool {
        let (elements, most) = (self.elements().as_slice(), Object::MAX_PROPERTIES as usize);
        elements.len() > most && elements.iter().filter(|value| !value.is_hole()).count() > most
    }

    pub(crate) fn length_property(&self) -> Property {
        let writable = !self.has_flag(Object::READ_ONLY_LENGTH);
        Property::data(self.length().into(), Attributes::NONE.with(Attributes::WRITABLE, writable))
    }
}

impl Vm {
    pub(crate) fn array_shape(&self, prototype: Option<Obj>, kind: ElementKind) -> Gc<Shape> {
        self.root_shape(prototype, Class { kind: Kind::Array, ..Class::of::<()>() }, kind)
    }

    /// CreateArrayFromList; any value may be the hole.
    #[inline]
    pub fn new_array(&self, values: &[Value]) -> Obj {
        self.new_array_of_kind(ElementKind::PackedSmi, values)
    }

    #[inline]
    pub fn new_array_of_kind(&self, at_least: ElementKind, values: &[Value]) -> Obj {
        let kind = at_least.join(ElementKind::of_all(values));
        let array = self.new_object_of_shape(self.realm().shapes().arrays[kind as usize], &[]);
        array.elements.set(self.new_list(values).address());
        array.header.length.set(values.len() as u32);
        array
    }

    /// ArrayCreate (10.4.2.2).
    pub fn array_create(&self, length: u64, prototype: Option<Obj>) -> JsResult<Obj> {
        let length = u32::try_from(length).map_err(|_| self.range_error("Invalid array length"))?;
        let array = self.new_array(&[]);
        if prototype.is_some() && prototype != array.prototype() {
            array.shape.set(self.array_shape(prototype, ElementKind::PackedSmi));
        }
        self.resize_array(array, length);
        Ok(array)
    }

    /// Whether a built-in may work on this array's elements directly: they are dense, it can grow and shrink, and
    /// a hole reads as `undefined`. False in `reference` mode.
    #[inline]
    pub fn is_fast_array(&self, object: Obj) -> bool {
        object.kind() == Kind::Array
            && !object.shape().is_dictionary
            && self.no_inherited_elements()
            && self.config.fast_paths
    }

    /// Widens an array's element kind to cover `kind`.
    #[inline]
    pub fn widen_elements(&self, object: Obj, kind: ElementKind) {
        let shape = object.shape();
        let joined = shape.elements.join(kind);
        if joined != shape.elements && shape.elements != ElementKind::Sparse {
            self.change_element_kind(object, joined);
        }
    }

    fn change_element_kind(&self, object: Obj, kind: ElementKind) {
        let (shape, initial) = (object.shape(), &self.realm().get_ref().shapes().arrays);
        if shape.is_dictionary {
            self.reshape(object, |shape| shape.elements = kind);
        } else if shape == initial[shape.elements as usize] {
            self.change_shape(object, initial[kind as usize]);
        } else {
            self.change_shape(object, shape.rebased(self, shape.prototype, kind));
        }
    }

    /// Makes room for `capacity` dense elements.
    #[inline]
    pub fn reserve_elements(&self, object: Obj, capacity: usize) {
        let elements = object.elements();
        if capacity > elements.len() {
            let grown = (elements.len() + elements.len() / 2 + 5).min(Object::MAX_DENSE_LENGTH as usize).max(capacity);
            object.elements.set(GcArray::from_slice(&self.heap, elements.as_slice(), grown, Value::HOLE).address());
        }
    }

    /// Appends to an array that is known to allow it.
    #[inline]
    pub fn push_element(&self, array: Obj, value: Value) {
        let index = array.length();
        if value.is_hole() {
            self.resize_array(array, index + 1);
        } else {
            self.put_element(array, index, value);
        }
    }

    /// Defines an element of an array that is known to allow it.
    #[inline]
    pub(crate) fn put_element(&self, array: Obj, index: u32, value: Value) {
        if !self.store_dense_element(array, index, value) {
            self.define_value(array, Key::index(index), value, Attributes::DEFAULT);
        }
    }

    /// Stores or adds an element with no checks, unless it does not belong among the dense ones.
    #[inline]
    pub fn store_dense_element(&self, object: Obj, index: u32, value: Value) -> bool {
        let (shape, length) = (object.shape(), object.length());
        let too_far =
            index >= length && (index - length > Object::MAX_GAP + length / 2 || index >= Object::MAX_DENSE_LENGTH);
        if shape.elements == ElementKind::Sparse || too_far {
            return false;
        }
        if shape.is_prototype {
            self.invalidate(Fact::NoInheritedElements);
        }
        self.materialise(object);
        let gap = if index > length { ElementKind::HoleySmi } else { ElementKind::PackedSmi };
        self.widen_elements(object, ElementKind::of(value).join(gap));
        if index >= length {
            self.reserve_elements(object, index as usize + 1);
            object.header.length.set(index + 1);
        }
        object.elements().set(index as usize, value);
        true
    }

    pub(crate) fn remove_dense_element(&self, object: Obj, index: u32) {
        if object.dense_element(index).is_some() {
            self.widen_elements(object, ElementKind::HoleySmi);
            object.elements().set(index as usize, Value::HOLE);
        }
    }

    pub(crate) fn make_sparse(&self, object: Obj) {
        if object.shape().elements == ElementKind::Sparse || object.kind() == Kind::TypedArray {
            return;
        }
        let mut elements = object.elements();
        if object.has_too_many_elements_for_sparse() {
            self.run_out_of_memory();
            elements = self.empty_list();
        }
        self.reshape(object, |shape| shape.elements = ElementKind::Sparse);
        object.elements.set(self.empty_list().address());
        if object.kind() != Kind::Array {
            object.header.length.set(0);
        }
        for (index, &value) in elements.as_slice().iter().enumerate().filter(|(_, value)| !value.is_hole()) {
            self.add_slot(object, Key::index(index as u32), value, Attributes::DEFAULT);
        }
    }

    /// Sets an array's length, stopping above an element that cannot be deleted. Growing makes holes.
    pub fn resize_array(&self, array: Obj, mut length: u32) {
        let old_length = array.length();
        if length > Object::MAX_DENSE_LENGTH || (length > old_length && !self.has_room_for(8 * length as usize)) {
            self.make_sparse(array);
        }
        if array.shape().elements == ElementKind::Sparse {
            for index in self.sparse_indices(array, length..old_length).into_iter().rev() {
                if self.stored_property(array, Key::index(index)).is_some_and(|property| !property.is_configurable()) {
                    length = index + 1;
                    break;
                }
                self.remove_property(array, Key::index(index));
            }
        } else if length > old_length {
            self.widen_elements(array, ElementKind::HoleySmi);
            self.reserve_elements(array, length as usize);
        } else {
            array.elements().fields()[length as usize..old_length as usize]
                .iter()
                .for_each(|field| field.set(Value::HOLE));
        }
        array.header.length.set(length);
    }

    /// The indices in `range` that a sparse object may have, ascending.
    pub fn sparse_indices(&self, object: Obj, range: std::ops::Range<u32>) -> Vec<u32> {
        let entries = object.shape().entries();
        if range.len() < entries.len() / 4 {
            return range.filter(|&index| object.shape().find(self, Key::index(index)).is_some()).collect();
        }
        let mut indices: Vec<_> =
            entries.iter().filter_map(|entry| entry.key?.as_index()).filter(|at| range.contains(at)).collect();
        indices.sort_unstable();
        indices
    }

    /// ArraySetLength (10.4.2.4).
    pub(crate) fn define_array_length(&mut self, array: Obj, mut descriptor: Descriptor) -> JsResult<bool> {
        if let Some(value) = descriptor.value {
            let length = self.to_uint32(value)?;
            if f64::from(length) != self.to_number(value)? {
                return Err(self.range_error("Invalid array length"));
            }
            descriptor.value = Some(length.into());
        }
        let Some(property) = descriptor.apply_to(self, Some(array.length_property()), true) else { return Ok(false) };
        let length = self.to_uint32(property.value)?;
        if length > Object::MAX_DENSE_LENGTH && array.has_too_many_elements_for_sparse() {
            return Err(self.range_error("Invalid array length"));
        }
        self.resize_array(array, length);
        if !property.is_writable() && !array.has_flag(Object::READ_ONLY_LENGTH) {
            array.set_flag(Object::READ_ONLY_LENGTH);
            self.reshape(array, |_| {});
        }
        Ok(array.length() == length)
    }
}
