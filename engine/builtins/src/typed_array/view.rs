//! A typed array, and its internal methods (§10.4.5).

use t8_runtime::{
    Attributes, Chars, Descriptor, Exotic, JsResult, Key, List, Obj, Property, TypedArray, TypedKind, Value, Vm, number,
};

use crate::array::indexed::Indexed;
use crate::buffer::memory::Bytes;
use crate::buffer::{self, Buffer};
use crate::operations::incompatible;

/// An object that is known to be a typed array.
#[derive(Clone, Copy)]
pub struct View {
    pub object: Obj,
    pub slots: &'static TypedArray,
}

impl View {
    #[inline]
    pub fn of(value: Value) -> Option<Self> {
        Some(Self { object: value.as_object()?, slots: value.data()? })
    }

    /// A typed array, even one that is out of bounds.
    #[inline]
    pub fn require(vm: &Vm, value: Value) -> JsResult<Self> {
        Self::of(value).ok_or_else(|| incompatible(vm, value, "a typed array"))
    }

    /// §23.2.4.4 ValidateTypedArray.
    #[inline]
    pub fn validate(vm: &Vm, value: Value) -> JsResult<Self> {
        Self::require(vm, value)?.in_bounds(vm)
    }

    #[inline]
    pub fn in_bounds(self, vm: &Vm) -> JsResult<Self> {
        if self.slots.out_of_bounds.get() {
            Err(vm.type_error("The typed array is detached or out of bounds"))
        } else {
            Ok(self)
        }
    }

    /// A view of an existing buffer.
    pub fn new(
        vm: &Vm,
        prototype: Obj,
        kind: TypedKind,
        buffer: Obj,
        byte_offset: usize,
        fixed_length: Option<usize>,
    ) -> Self {
        let slots = TypedArray { kind, buffer, byte_offset, fixed_length, out_of_bounds: false.into() };
        let view = TypedMethods::view(vm.new_typed_array(prototype, &TypedMethods, slots));
        view.buffer().add_view(vm, view.object);
        view.repoint(vm);
        view
    }

    /// §23.2.5.1.1 AllocateTypedArray.
    pub fn allocate(vm: &mut Vm, prototype: Obj, kind: TypedKind, length: u64) -> JsResult<Self> {
        let buffer = buffer::allocate(vm, length * kind.size() as u64)?;
        Ok(Self::new(vm, prototype, kind, buffer, 0, Some(length as usize)))
    }

    /// Brings the array's length and data pointer in line with its buffer.
    pub fn repoint(self, vm: &Vm) {
        let size = self.kind().size();
        let window = self.buffer().window(self.slots.byte_offset, self.slots.fixed_length.map(|length| length * size));
        self.slots.out_of_bounds.set(window.is_none());
        window.unwrap_or(Bytes::EMPTY).show_through(vm, self.object, size);
    }

    pub fn kind(self) -> TypedKind {
        self.slots.kind
    }

    /// Zero if it is out of bounds.
    pub fn len(self) -> usize {
        self.object.length() as usize
    }

    pub fn buffer(self) -> &'static Buffer {
        Buffer::of(self.slots.buffer)
    }

    pub fn bytes(self) -> Bytes {
        self.buffer().window(self.slots.byte_offset, Some(self.len() * self.kind().size())).unwrap_or(Bytes::EMPTY)
    }

    /// The bytes of the elements from `start` to `end`, as far as they are in bounds.
    pub fn elements(self, start: u64, end: u64) -> Bytes {
        let [start, end] = [start, end].map(|index| self.len().min(index as usize) * self.kind().size());
        self.bytes().slice(start..end)
    }

    #[inline]
    pub fn indexed(self) -> Indexed {
        Indexed { object: self.object, length: self.len() as u64, typed: true }
    }

    /// §10.4.5.16 TypedArraySetElement.
    #[inline]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) -> JsResult<()> {
        if !vm.store_typed_element(self.object, index, value) {
            let converted = to_element(vm, self.kind(), value)?;
            vm.store_typed_element(self.object, index, converted);
        }
        Ok(())
    }

    pub fn require_same_content(self, vm: &Vm, other: TypedKind) -> JsResult<()> {
        if self.kind().is_bigint() == other.is_bigint() {
            Ok(())
        } else {
            Err(vm.type_error("Cannot mix BigInt and other types"))
        }
    }

    /// Copies all of `source` to the elements from `offset` on, which have room for it.
    pub fn copy_from(self, vm: &mut Vm, source: View, offset: usize) -> JsResult<()> {
        self.require_same_content(vm, source.kind())?;
        let (mut from, to) = (source.bytes(), self.elements(offset as u64, u64::MAX));
        if self.kind() == source.kind() {
            to.copy_from(from);
            return vm.charge(from.len() as u64 / 64);
        }
        if self.slots.buffer == source.slots.buffer {
            from = Buffer::of(buffer::allocate(vm, from.len() as u64)?).bytes();
            from.copy_from(source.bytes());
        }
        (0..source.len()).try_for_each(|index| {
            let element = source.kind().decode(vm, from.element(index, source.kind().size()).load());
            vm.store_typed_element(self.object, offset + index, element);
            vm.charge(1)
        })
    }
}

/// ToNumber or ToBigInt, as the element type needs.
pub fn to_element(vm: &mut Vm, kind: TypedKind, value: Value) -> JsResult {
    if kind.is_bigint() { vm.to_bigint(value).map(Value::from) } else { vm.to_number(value).map(Value::from) }
}

/// As [`to_element`], and then §25.1.3.17 NumericToRawBytes.
#[inline]
pub fn to_bits(vm: &mut Vm, kind: TypedKind, value: Value) -> JsResult<u64> {
    kind.encode(value).map_or_else(|| Ok(kind.encode(to_element(vm, kind, value)?).unwrap_or_default()), Ok)
}

/// The methods are asked only about canonical numeric keys.
struct TypedMethods;

impl TypedMethods {
    fn view(array: Obj) -> View {
        View::of(array.into()).expect("only typed arrays have these methods")
    }

    /// Any numeric key that is no array index is out of bounds.
    fn index(key: Key) -> usize {
        key.as_index().map_or(usize::MAX, |index| index as usize)
    }

    fn is_valid(array: Obj, key: Key) -> bool {
        Self::index(key) < array.length() as usize
    }
}

impl Exotic for TypedMethods {
    /// §7.1.21 CanonicalNumericIndexString.
    fn intercepts(&self, vm: &Vm, key: Key) -> bool {
        let Some(text) = key.as_string().map(|name| name.chars(vm)) else { return key.as_index().is_some() };
        let could_be_number =
            text.get(0).is_some_and(|first| matches!(u8::try_from(first), Ok(b'0'..=b'9' | b'-' | b'I' | b'N')));
        could_be_number
            && (text == Chars::Latin1(b"-0") || vm.number_to_string(number::from_string(text)).chars(vm) == text)
    }

    fn prevent_extensions(&self, vm: &mut Vm, array: Obj) -> JsResult<bool> {
        let view = Self::view(array);
        let can_gain_elements = view.slots.fixed_length.is_none() || view.buffer().can_shrink();
        if !can_gain_elements {
            vm.ordinary_prevent_extensions(array);
        }
        Ok(!can_gain_elements)
    }

    fn get_own_property(&self, vm: &mut Vm, array: Obj, key: Key) -> JsResult<Option<Property>> {
        Ok(vm.typed_element(array, Self::index(key)).map(|element| Property::data(element, Attributes::DEFAULT)))
    }

    fn define_own_property(&self, vm: &mut Vm, array: Obj, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        let restricts = [descriptor.configurable, descriptor.enumerable, descriptor.writable].contains(&Some(false));
        if !Self::is_valid(array, key) || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor.value.map_or(Ok(()), |value| Self::view(array).set(vm, Self::index(key), value)).map(|()| true)
    }

    fn has_property(&self, _: &mut Vm, array: Obj, key: Key) -> JsResult<bool> {
        Ok(Self::is_valid(array, key))
    }

    fn get(&self, vm: &mut Vm, array: Obj, key: Key, _: Value) -> JsResult {
        Ok(vm.typed_element(array, Self::index(key)).unwrap_or_default())
    }

    fn set(&self, vm: &mut Vm, array: Obj, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        if receiver == array.into() {
            return Self::view(array).set(vm, Self::index(key), value).map(|()| true);
        }
        let own = self.get_own_property(vm, array, key)?;
        if own.is_some() { vm.set_through_property(own, key, value, receiver) } else { Ok(true) }
    }

    fn delete(&self, _: &mut Vm, array: Obj, key: Key) -> JsResult<bool> {
        Ok(!Self::is_valid(array, key))
    }

    fn own_keys(&self, vm: &mut Vm, array: Obj) -> JsResult<List<Key>> {
        vm.reserve(24 * array.length() as usize)?;
        let keys = List::new(vm);
        (0..array.length())
            .map(Key::index)
            .chain(vm.ordinary_own_keys(array).iter())
            .for_each(|key| keys.push(vm, key));
        Ok(keys)
    }
}
