//! Tokens.

use crate::Name;
use crate::ast::{BinaryOperator, LogicalOperator};

macro_rules! tokens {
    ($($word:literal $keyword:ident,)* ; $($other:tt)*) => {
        /// What a token is. Words that are keywords only in some places are `Identifier`s.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum T { $($keyword,)* $($other)* }

        /// These are the first names to be interned, so a name's index finds its token.
        pub(crate) const RESERVED_WORDS: &[(&str, T)] = &[$(($word, T::$keyword),)*];
    };
}

tokens! {
    "break" Break, "case" Case, "catch" Catch, "class" Class, "const" Const, "continue" Continue, "debugger" Debugger,
    "default" Default, "delete" Delete, "do" Do, "else" Else, "enum" Enum, "export" Export, "extends" Extends,
    "false" False, "finally" Finally, "for" For, "function" Function, "if" If, "import" Import, "in" In,
    "instanceof" Instanceof, "new" New, "null" Null, "return" Return, "super" Super, "switch" Switch, "this" This,
    "throw" Throw, "true" True, "try" Try, "typeof" Typeof, "var" Var, "void" Void, "while" While, "with" With,
    ;
    /// A reserved word spelt with an escape: good as a property name, and as nothing else.
    EscapedKeyword,
    Identifier, PrivateName, Number, BigInt, String, Backtick,
    LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
    Dot, Ellipsis, Semicolon, Comma, Colon, Question, QuestionDot, Arrow, Not, Tilde, Increment, Decrement,
    Binary(BinaryOperator), Logical(LogicalOperator),
    Assign, BinaryAssign(BinaryOperator), LogicalAssign(LogicalOperator),
    /// The scanner has an error to report.
    Illegal,
    End,
}

impl T {
    pub const STAR: T = T::Binary(BinaryOperator::Mul);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: T,
    pub start: u32,
    pub end: u32,
    pub newline_before: bool,
    /// An IdentifierName, reserved or not.
    pub is_word: bool,
    /// A word or string that has an escape in it.
    pub escaped: bool,
    /// A number or string in a legacy octal form, which strict code may not use.
    pub legacy_octal: bool,
    /// Of a word or private name.
    pub name: Name,
    /// Of a number.
    pub number: f64,
}

impl Token {
    /// Whether this is the contextual keyword `name`.
    pub fn is(&self, name: Name) -> bool {
        self.kind == T::Identifier && self.name == name && !self.escaped
    }
}
