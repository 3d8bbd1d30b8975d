//! Sets of the ways in which a value can be held.

use t8_runtime::{Kind, Value};

bitflags::bitflags! {
    /// The bit of a cell's kind is `1 << kind`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Kinds: u32 {
        const ANY = (1 << 22) - 1;
        const CELL = (1 << 16) - 1;
        const RECEIVER = Kinds::CELL.bits() & !(Kinds::UNDETECTABLE.bits() - 1);
        const FUNCTION = Kinds::CELL.bits() & !((1 << Kind::ExoticFunction as u32) - 1);
        const NUMBER = Kinds::SMI.bits() | Kinds::DOUBLE.bits();
        const NULLISH = Kinds::UNDEFINED.bits() | Kinds::NULL.bits();

        const STRING = 1 << Kind::String as u32;
        const SYMBOL = 1 << Kind::Symbol as u32;
        const BIGINT = 1 << Kind::BigInt as u32;
        const UNDETECTABLE = 1 << Kind::Undetectable as u32;
        const OBJECT = 1 << Kind::Object as u32;
        const ARRAY = 1 << Kind::Array as u32;
        const TYPED_ARRAY = 1 << Kind::TypedArray as u32;
        const CLOSURE = 1 << Kind::Closure as u32;
        const SMI = 1 << 16;
        const DOUBLE = 1 << 17;
        const UNDEFINED = 1 << 18;
        const NULL = 1 << 19;
        const BOOLEAN = 1 << 20;
        const HOLE = 1 << 21;
    }
}

const _: () = assert!((Kind::Closure as u32) < 16);

impl Kinds {
    pub const ODDBALL: Kinds = Kinds::NULLISH.union(Kinds::BOOLEAN);
    /// What is strictly equal only to the same bits.
    pub const UNIQUE: Kinds = Kinds::ANY.difference(Kinds::NUMBER.union(Kinds::STRING).union(Kinds::BIGINT));
    pub const TRUTHY: Kinds = Kinds::RECEIVER.difference(Kinds::UNDETECTABLE).union(Kinds::SYMBOL);
    pub const FALSY: Kinds = Kinds::NULLISH.union(Kinds::UNDETECTABLE);

    pub fn of_cell(kind: Kind) -> Kinds {
        Kinds::from_bits_retain(1 << kind as u32)
    }

    /// It reads the header of a cell.
    pub fn of(value: Value) -> Kinds {
        match value {
            _ if value.is_int() => Kinds::SMI,
            _ if value.is_number() => Kinds::DOUBLE,
            Value::UNDEFINED => Kinds::UNDEFINED,
            Value::NULL => Kinds::NULL,
            Value::HOLE => Kinds::HOLE,
            _ => value.kind().map_or(Kinds::BOOLEAN, Kinds::of_cell),
        }
    }

    /// Whether a value of these kinds is one of `tested`, if that is certain.
    pub fn test(self, tested: Kinds) -> Option<bool> {
        if tested.contains(self) { Some(true) } else { (!tested.intersects(self)).then_some(false) }
    }
}
