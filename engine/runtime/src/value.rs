//! A JavaScript value in 64 bits.
//!
//! ```text
//! 0000 0000 0000 0000   not a value: "threw"
//! 0000 pppp pppp ppp0   a pointer to a cell
//! 0000 0000 0000 00xx   null, false, true, undefined, the hole: bit 1 is set
//! 0002 … fffc …         a double, plus 2⁴⁹
//! fffe 0000 iiii iiii   an int32 ("Smi")
//! ```
//! A whole number may be held either way, so nothing may give meaning to the difference.
#![allow(unsafe_code)]

use crate::{BigInt, Context, Gc, GcArray, Header, Kind, Obj, Payload, Str, Sym};
use std::num::NonZeroU64;

/// `==` compares bits; see [`Value::same_value`] and [`Value::strict_equals`] for JavaScript's meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

macro_rules! cell_values {
    ($($type:ty, $is:ident, $as:ident, $kind:ident => $test:expr, $wrap:expr;)*) => {$(
        impl Value {
            #[inline(always)]
            pub fn $is(self) -> bool {
                self.kind().is_some_and(|$kind| $test)
            }

            #[inline(always)]
            pub fn $as(self) -> Option<$type> {
                // SAFETY: the cell's header says what it is.
                self.$is().then(|| unsafe { $wrap(self.bits() as usize) })
            }
        }

        impl From<$type> for Value {
            #[inline(always)]
            fn from(cell: $type) -> Value {
                // SAFETY: the cell starts with a header.
                unsafe { Value::from_bits(cell.address() as u64) }
            }
        }
    )*};
}

cell_values! {
    Obj, is_object, as_object, kind => kind >= Kind::Undetectable, Gc::from_address;
    Str, is_string, as_string, kind => kind == Kind::String, Str::from_address;
    Sym, is_symbol, as_symbol, kind => kind == Kind::Symbol, Gc::from_address;
    Gc<BigInt>, is_bigint, as_bigint, kind => kind == Kind::BigInt, Gc::from_address;
    Gc<Context>, is_context, as_context, kind => kind == Kind::Context, Gc::from_address;
    GcArray<Value>, is_list, as_list, kind => kind == Kind::List, GcArray::from_address;
}

impl Value {
    pub const INT_TAG: u64 = 0xfffe_0000_0000_0000;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    /// No pointer has any of these bits.
    pub const NOT_CELL_MASK: u64 = Value::INT_TAG | 2;

    pub const NULL: Value = Value::constant(0x02);
    pub const FALSE: Value = Value::constant(0x06);
    pub const TRUE: Value = Value::constant(0x07);
    pub const UNDEFINED: Value = Value::constant(0x0a);
    /// Marks a missing element or an uninitialised binding; JavaScript never sees it.
    pub const HOLE: Value = Value::constant(0x12);
    /// What on-stack replaced code returns to say "carry on in the frame that I filled in".
    pub const RESUME: Value = Value::constant(0x22);
    pub const NAN: Value = Value::constant(0x7ff8_0000_0000_0000 + Value::DOUBLE_OFFSET);

    #[inline(always)]
    const fn constant(bits: u64) -> Value {
        Value(NonZeroU64::new(bits).unwrap())
    }

    /// # Safety
    /// `bits` encode a value.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        // SAFETY: no value is zero.
        Value(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Value {
        Value::constant(Value::INT_TAG | value as u32 as u64)
    }

    /// A number, as an int32 where that is exact.
    #[inline]
    pub fn number(value: f64) -> Value {
        let int = value as i32;
        if f64::from(int).to_bits() == value.to_bits() {
            Value::int(int)
        } else if value.is_nan() {
            Value::NAN
        } else {
            Value::double(value)
        }
    }

    /// The result of arithmetic on values, whose NaN cannot have a payload that collides with a tag.
    #[inline(always)]
    pub fn double(value: f64) -> Value {
        debug_assert!(value.to_bits() < 0xfffc << 48);
        // SAFETY: the offset moves every such double into the range of doubles.
        unsafe { Value::from_bits(value.to_bits().wrapping_add(Value::DOUBLE_OFFSET)) }
    }

    #[inline(always)]
    pub const fn boolean(value: bool) -> Value {
        Value::constant(Value::FALSE.bits() | value as u64)
    }

    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.bits() >= Value::INT_TAG
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        self.is_int().then_some(self.bits() as i32)
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.bits() >= Value::DOUBLE_OFFSET
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(int) => Some(f64::from(int)),
            None => self.is_number().then(|| f64::from_bits(self.bits().wrapping_sub(Value::DOUBLE_OFFSET))),
        }
    }

    /// A number that equals an int32, however it is held. `-0` counts as 0.
    #[inline]
    pub fn as_whole(self) -> Option<i32> {
        self.as_int()
            .or_else(|| self.as_number().filter(|&number| f64::from(number as i32) == number).map(|n| n as i32))
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        (self.bits() & !1 == Value::FALSE.bits()).then_some(self == Value::TRUE)
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.bits() & !8 == Value::NULL.bits()
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    #[inline(always)]
    pub(crate) fn header(self) -> Option<Gc<Header>> {
        // SAFETY: a value that is a pointer points to a header.
        (self.bits() & Value::NOT_CELL_MASK == 0).then(|| unsafe { Gc::from_address(self.bits() as usize) })
    }

    /// The kind of the cell that this points to.
    #[inline(always)]
    pub fn kind(self) -> Option<Kind> {
        self.header().map(|header| header.kind)
    }

    #[inline]
    pub fn is_callable(self) -> bool {
        self.kind().is_some_and(|kind| kind >= Kind::ExoticFunction || kind == Kind::Undetectable)
    }

    #[inline]
    pub fn is_constructor(self) -> bool {
        self.as_object().is_some_and(|object| object.is_constructor())
    }

    /// The internal slots, if this is an object that has them.
    #[inline]
    pub fn data<'a, T: Payload>(self) -> Option<&'a T> {
        self.as_object()?.data()
    }

    /// `undefined` in place of the hole.
    #[inline(always)]
    pub fn unless_hole(self) -> Value {
        if self.is_hole() { Value::UNDEFINED } else { self }
    }
}

impl Default for Value {
    #[inline(always)]
    fn default() -> Value {
        Value::UNDEFINED
    }
}

macro_rules! integer_values {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(value: $type) -> Value {
                i32::try_from(value).map_or_else(|_| Value::double(value as f64), Value::int)
            }
        }
    )*};
}

integer_values!(u32, i64, u64, usize);

impl From<i32> for Value {
    #[inline(always)]
    fn from(value: i32) -> Value {
        Value::int(value)
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(value: f64) -> Value {
        Value::number(value)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Value {
        Value::boolean(value)
    }
}
