//! JavaScript source text to a syntax tree in which every variable is resolved.
//!
//! [`parse_program`] checks a whole text for early errors. Unless told otherwise it only *preparses* inner functions:
//! their trees are thrown away and a summary is kept in the [`ParseCache`]. [`parse_function`] later builds the tree
//! of one such function, and steps over the functions inside it with the help of their summaries.
//!
//! ```
//! use t8_syntax::{Arena, Goal, Options, ParseCache, parse_program};
//!
//! let source = b"function never() { let a; let a; }";
//! let arena = Arena::new();
//! let result = parse_program(&arena, source, &mut ParseCache::default(), Goal::Script, Options::default());
//! assert_eq!(result.err().unwrap().message, "Identifier 'a' has already been declared");
//! ```

pub mod ast;
mod error;
pub mod module;
pub mod names;
mod parser;
pub mod print;
mod scanner;
pub mod scopes;
pub mod text;

pub use bumpalo::Bump as Arena;
pub use error::{ErrorKind, SyntaxError};
pub use names::{Name, Names};
pub use parser::{Context, Goal, MAX_NESTING, Options, ParseCache, Parsed, parse_function, parse_program};
pub use scopes::{ScopeInfo, ScopeKind, Slot, VariableKind};
