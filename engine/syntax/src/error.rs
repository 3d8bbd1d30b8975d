//! Why a text was refused.

use std::fmt;

/// The JavaScript error that a refusal becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not a program: a `SyntaxError`.
    Syntax,
    /// The text is past one of the engine's limits: a `RangeError`.
    Limit,
}

/// An early error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: ErrorKind,
    pub message: String,
    /// A byte offset into the source.
    pub position: u32,
}

pub(crate) type Result<T> = std::result::Result<T, Box<SyntaxError>>;

impl SyntaxError {
    /// A text that is not a program.
    #[cold]
    pub fn new(position: u32, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { kind: ErrorKind::Syntax, message: message.into(), position })
    }

    /// A text that is past a limit.
    #[cold]
    pub fn limit(position: u32, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { kind: ErrorKind::Limit, message: message.into(), position })
    }

    pub(crate) fn redeclaration(position: u32, name: &str) -> Box<Self> {
        Self::new(position, format!("Identifier '{name}' has already been declared"))
    }
}

pub(crate) fn fail<T>(position: u32, message: &str) -> Result<T> {
    Err(SyntaxError::new(position, message))
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
