//! The layout of typed arrays, and access to their elements.
//!
//! A typed array's header holds its current length (zero when detached or out of bounds) and its `elements` word
//! points at its first element, so that every tier reads one with a single bounds check. Whoever detaches or
//! resizes a buffer updates its views with [`Vm::point_typed_array`].
#![allow(unsafe_code)]

use crate::{Exotic, Field, Gc, Kind, Obj, Payload, Shape, Value, Vm, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum TypedKind {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Float16,
    Float32,
    Float64,
    BigInt64,
    BigUint64,
}

impl TypedKind {
    pub const ALL: [TypedKind; 12] = [
        Self::Int8,
        Self::Uint8,
        Self::Uint8Clamped,
        Self::Int16,
        Self::Uint16,
        Self::Int32,
        Self::Uint32,
        Self::Float16,
        Self::Float32,
        Self::Float64,
        Self::BigInt64,
        Self::BigUint64,
    ];

    #[inline]
    pub fn size(self) -> usize {
        [1, 1, 1, 2, 2, 4, 4, 2, 4, 8, 8, 8][self as usize]
    }

    pub fn is_bigint(self) -> bool {
        matches!(self, TypedKind::BigInt64 | TypedKind::BigUint64)
    }

    /// RawBytesToNumeric, from the element's bits.
    #[inline]
    pub fn decode(self, vm: &Vm, bits: u64) -> Value {
        match self {
            TypedKind::Int8 => Value::int((bits as i8).into()),
            TypedKind::Int16 => Value::int((bits as i16).into()),
            TypedKind::Uint8 | TypedKind::Uint8Clamped | TypedKind::Uint16 | TypedKind::Int32 => {
                Value::int(bits as i32)
            }
            TypedKind::Uint32 => Value::from(bits as u32),
            TypedKind::Float16 => Value::number(crate::float16::to_f64(bits as u16)),
            TypedKind::Float32 => Value::number(f32::from_bits(bits as u32).into()),
            TypedKind::Float64 => Value::number(f64::from_bits(bits)),
            TypedKind::BigInt64 => vm.bigint_from_i64(bits as i64).into(),
            TypedKind::BigUint64 => vm.new_bigint(&bits.into()).expect("64 bits are within the limit").into(),
        }
    }

    /// NumericToRawBytes, if `value` is already of the element's type. NaN is always stored as the same bits.
    #[inline]
    pub fn encode(self, value: Value) -> Option<u64> {
        if self.is_bigint() {
            return value.as_bigint().map(|bigint| bigint.low as u64);
        }
        let number = value.as_number().map(|number| if number.is_nan() { f64::NAN } else { number })?;
        Some(match self {
            TypedKind::Uint8Clamped => number::to_uint8_clamp(number).into(),
            TypedKind::Float16 => crate::float16::from_f64(number).into(),
            TypedKind::Float32 => (number as f32).to_bits().into(),
            TypedKind::Float64 => number.to_bits(),
            _ => value.as_int().unwrap_or_else(|| number::to_int32(number)) as u32 as u64,
        })
    }
}

#[repr(C)]
pub struct TypedArray {
    pub kind: TypedKind,
    pub buffer: Obj,
    pub byte_offset: usize,
    /// `None` if the array tracks the length of its buffer.
    pub fixed_length: Option<usize>,
    pub out_of_bounds: Field<bool>,
}

impl Payload for TypedArray {
    const KIND: Kind = Kind::TypedArray;
}

impl Vm {
    /// A typed array of length zero, until it is pointed at its data.
    pub fn new_typed_array(&self, prototype: Obj, methods: &'static dyn Exotic, array: TypedArray) -> Obj {
        let class = crate::shape::Class {
            exotic: Some(methods),
            variant: array.kind as u8,
            ..crate::shape::Class::of::<TypedArray>()
        };
        let shape: Gc<Shape> = self.root_shape(Some(prototype), class, crate::ElementKind::Holey);
        self.new_object_of_shape_with(shape, array, &[])
    }

    /// # Safety
    /// `data` is aligned for the element type, holds `length` elements, and lives as long as the array's buffer.
    pub unsafe fn point_typed_array(&self, array: Obj, data: *mut u8, length: usize) {
        assert!(array.kind() == Kind::TypedArray && i32::try_from(length).is_ok());
        array.elements.set(data.expose_provenance());
        array.header.length.set(length as u32);
    }

    #[inline]
    fn typed_address(array: Obj, index: usize) -> Option<(TypedKind, *mut u8)> {
        let kind = array.data::<TypedArray>().filter(|_| index < array.length() as usize)?.kind;
        Some((kind, std::ptr::with_exposed_provenance_mut(array.elements.get() + index * kind.size())))
    }

    /// The element, if the index is in bounds.
    #[inline]
    pub fn typed_element(&self, array: Obj, index: usize) -> Option<Value> {
        let (kind, address) = Vm::typed_address(array, index)?;
        // SAFETY: in bounds and aligned, by the contract of `point_typed_array`.
        let bits = unsafe {
            match kind.size() {
                1 => address.read().into(),
                2 => address.cast::<u16>().read().into(),
                4 => address.cast::<u32>().read().into(),
                _ => address.cast::<u64>().read(),
            }
        };
        Some(kind.decode(self, bits))
    }

    /// Stores a value that is already of the element's type, and says whether it was. Out of bounds, nothing happens.
    #[inline]
    pub fn store_typed_element(&self, array: Obj, index: usize, value: Value) -> bool {
        let Some(bits) = array.data::<TypedArray>().and_then(|array| array.kind.encode(value)) else { return false };
        if let Some((kind, address)) = Vm::typed_address(array, index) {
            // SAFETY: as in `typed_element`.
            unsafe {
                match kind.size() {
                    1 => address.write(bits as u8),
                    2 => address.cast::<u16>().write(bits as u16),
                    4 => address.cast::<u32>().write(bits as u32),
                    _ => address.cast::<u64>().write(bits),
                }
            }
        }
        true
    }
}
