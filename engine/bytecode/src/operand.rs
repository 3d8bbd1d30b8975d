//! The kinds of operand, and the layout of a frame.

use crate::Intrinsic;
use std::fmt;

/// A slot of the frame, which is laid out alike in every tier:
///
/// ```text
/// | callee | new.target | arguments | context | this | a0 a1 … | r0 r1 … |
/// ```
///
/// Missing arguments and all of `r0…` are `undefined` on entry. Parameters and `this` may be assigned to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// The running closure. Read only.
    pub const CALLEE: Reg = Reg(0);
    /// `undefined` in a call. When a generator or async function is resumed: its generator object. Read only.
    pub const NEW_TARGET: Reg = Reg(1);
    /// The engine's own record of the actual arguments.
    pub const ARGUMENTS: Reg = Reg(2);
    /// The current context: the closure's on entry. Changed only by `PushContext` and `PopContext`.
    pub const CONTEXT: Reg = Reg(3);
    /// The receiver as it was passed (see `ConvertReceiver`); the hole in a derived constructor.
    pub const THIS: Reg = Reg(4);
    /// The index of the first parameter.
    pub const HEADER_SIZE: u16 = 5;

    #[inline]
    pub fn parameter(index: u16) -> Reg {
        Reg(Reg::HEADER_SIZE + index)
    }

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A register that an instruction writes and does not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Out(pub Reg);

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegList {
    pub first: Reg,
    pub count: u16,
}

impl RegList {
    pub const EMPTY: RegList = RegList { first: Reg(0), count: 0 };

    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Reg> + Clone {
        (self.first.0..self.first.0 + self.count).map(Reg)
    }
}

/// An index into the constant pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Const(pub u32);

/// One word of the feedback vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub u32);

/// An inline cache in the feedback vector, given as the index of its first word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheSlot(pub u32);

impl CacheSlot {
    pub const WORDS: u32 = 5;
}

/// A jump target: an instruction's index once the bytecode is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// An index into [`crate::Bytecode::jump_tables`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JumpTable(pub u32);

/// A result of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum TypeofLiteral {
    Number,
    String,
    Symbol,
    Boolean,
    BigInt,
    Undefined,
    Function,
    Object,
}

impl TypeofLiteral {
    pub const ALL: [TypeofLiteral; 8] = [
        Self::Number,
        Self::String,
        Self::Symbol,
        Self::Boolean,
        Self::BigInt,
        Self::Undefined,
        Self::Function,
        Self::Object,
    ];

    pub fn name(self) -> &'static str {
        ["number", "string", "symbol", "boolean", "bigint", "undefined", "function", "object"][self as usize]
    }
}

macro_rules! operands {
    ($($variant:ident($type:ty),)*) => {
        /// Any operand, for code that treats all instructions alike.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operand { $($variant($type),)* }

        $(impl From<$type> for Operand {
            fn from(operand: $type) -> Operand {
                Operand::$variant(operand)
            }
        })*
    };
}

operands! {
    Reg(Reg),
    Out(Out),
    List(RegList),
    Const(Const),
    Slot(Slot),
    Cache(CacheSlot),
    Label(Label),
    Table(JumpTable),
    Signed(i32),
    Index(u32),
    Count(u16),
    Typeof(TypeofLiteral),
    Intrinsic(Intrinsic),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}
