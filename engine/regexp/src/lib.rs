//! ECMAScript regular expressions (§22.2, with Annex B) on Latin-1 and UTF-16 text.
//!
//! A pattern is parsed to a tree, compiled to a program and run by a backtracking [`Matcher`] that keeps its choices
//! on a stack of its own and stops when its budget of steps is spent.

mod ast;
mod case;
mod char_set;
mod compiler;
mod flags;
mod lookahead;
mod matcher;
mod parser;
mod program;
mod properties;

use std::fmt;

pub use flags::Flags;
pub use matcher::{Limit, Matcher, Meter};

/// Why a pattern or its flags are not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(&'static str);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

impl std::error::Error for Error {}

/// Checks a pattern and its flags for early errors, without compiling it or loading Unicode sets.
pub fn validate(pattern: &[u16], flags: &str) -> Result<(), Error> {
    parser::parse(pattern, Flags::parse(flags)?, parser::Purpose::Validate).map(drop)
}

/// A name given to one capturing group, or to several in different alternatives.
#[derive(Debug)]
pub struct GroupName {
    /// The name, with its escapes resolved.
    pub name: String,
    /// The numbers of the groups that have it, in ascending order.
    pub groups: Vec<u32>,
}

/// A compiled pattern.
#[derive(Debug)]
pub struct Regex {
    program: program::Program,
    flags: Flags,
    group_names: Vec<GroupName>,
}

impl Regex {
    /// Compiles `pattern`.
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Self, Error> {
        let pattern = parser::parse(pattern, flags, parser::Purpose::Compile)?;
        Ok(Self { program: compiler::compile(&pattern, flags), flags, group_names: pattern.group_names })
    }

    /// The flags it was compiled with.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of capturing groups, counting the whole match as group 0.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.program.group_count
    }

    /// The names of its groups, in order of first appearance.
    #[inline]
    pub fn group_names(&self) -> &[GroupName] {
        &self.group_names
    }
}
