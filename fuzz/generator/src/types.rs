//! The types of the generated language. They keep a program valid and bounded; they do not say what a value is at
//! run time, since breaking that expectation is the point.

macro_rules! types {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a rule produces, and what a hole in a rule asks for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Type { $($(#[$doc])* $name,)* }

        impl Type {
            pub const ALL: &[Type] = &[$(Type::$name,)*];

            pub fn named(name: &str) -> Option<Type> {
                match name {
                    $(stringify!($name) => Some(Type::$name),)*
                    _ => None,
                }
            }
        }
    };
}

types! {
    /// A number that is always small: safe as a length, or as the index of a store.
    Idx,
    /// Usually an int32.
    Int,
    /// A number, a boolean, `undefined` or `null`: nothing that can grow.
    Num,
    Bool,
    /// A string of bounded length.
    Str,
    /// A string that may be longer than its operands, so it is never stored.
    Text,
    /// Any operand that may be stored.
    Val,
    /// Any operand.
    Any,
    /// A BigInt of about 64 bits.
    Big,
    /// A BigInt that may be wider than its operands, so it is never stored.
    Wide,
    /// Anything that can be printed.
    Out,
    Key,
    /// In a drill: a constant, a number that is computed from constants, and such a BigInt.
    Limit,
    Known,
    Word,
    /// A drill's subject, with elements or with fields.
    Row,
    Record,
    /// The arguments of a sweep, and what narrows one of them.
    Columns,
    Span,
    /// In an ambush: more kinds of subject, one of no kind, and the lists of usual keys and values.
    Iterable,
    Callee,
    Stranger,
    Keys,
    Values,
    Arr,
    Obj,
    Typed,
    Buffer,
    View,
    Map,
    Set,
    Regex,
    /// A function from up to two `Val`s to a `Val`.
    Fun,
    Ctor,
    /// An instance of a `Ctor`, with the method `m`.
    Inst,
    /// A generator function.
    Gen,
    /// The `arguments` of a function whose first parameter is a `Val`.
    Args,
    Stmt,
    Decl,
    Return,
    Jump,
    Yield,
    Await,
    Global,
    Effect,
    Upset,
    /// A drill with its calls, its body, and the use that it makes of its variable `v`.
    Scene,
    Drill,
    /// The body of a drill that stores one object in another.
    Keep,
    Sink,
    /// A use of a drill's subject and a change to it, for a `Row` and for a `Record`.
    Element,
    Resize,
    Field,
    Reshape,
    /// A statement that calls a drill's `hook`, and a use of a `Row` that does.
    Trigger,
    Interrupted,
    /// A statement that gives the collector a turn.
    Pause,
    /// In a sweep: arithmetic, any operation on numbers, a use of one, and an operation on any `x` and `y`.
    Sum,
    Term,
    Probe,
    Relation,
    /// The declarations of an ambush, calls that vary one argument, and those after a change around it.
    Target,
    Surprise,
    Encore,
    /// What an ambush does with a `Row`, an `Iterable`, a `Record`, a `Callee`, a string, and with no subject.
    Access,
    Walk,
    Property,
    Invocation,
    Reading,
    Making,
    /// A change to a built-in, and one to a drill's constructor.
    Upheaval,
    Heir,
}

impl Type {
    /// Whether a variable of this type may stand where `wanted` is asked for.
    pub fn fits(self, wanted: Type) -> bool {
        use Type::*;
        self == wanted
            || match wanted {
                Int => self == Idx,
                Num => matches!(self, Idx | Int),
                Val => matches!(self, Idx | Int | Num | Bool),
                Any => self.fits(Val),
                Text => self == Str,
                Wide => self == Big,
                Obj => self == Inst,
                Out => !matches!(self, Fun | Ctor | Gen | Buffer | View | Regex | Args),
                _ => false,
            }
    }

    /// The type whose literals serve for this one.
    pub fn of_literals(self) -> Type {
        match self {
            Type::Any | Type::Out => Type::Val,
            Type::Text => Type::Str,
            Type::Wide => Type::Big,
            other => other,
        }
    }

    /// Whether values have an identity, so that a variable is worth more than a new one.
    pub fn is_object(self) -> bool {
        (Type::Arr as u8..=Type::Args as u8).contains(&(self as u8))
    }

    /// Whether using a value runs generated code, which could recurse.
    pub fn is_callable(self) -> bool {
        matches!(self, Type::Fun | Type::Ctor | Type::Inst | Type::Gen)
    }

    pub fn is_statement(self) -> bool {
        self as u8 >= Type::Stmt as u8
    }
}

/// A set of types.
#[derive(Clone, Copy, Default, Debug)]
pub struct Types(u128);

impl Types {
    pub fn insert(&mut self, ty: Type) {
        self.0 |= 1 << ty as u8;
    }

    pub fn contains(self, ty: Type) -> bool {
        self.0 & 1 << ty as u8 != 0
    }

    pub fn includes(self, other: Types) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn union(self, other: Types) -> Types {
        Types(self.0 | other.0)
    }
}
