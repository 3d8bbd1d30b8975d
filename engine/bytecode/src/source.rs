//! Source text and positions in it.

use std::cell::OnceCell;
use t8_syntax::text::{LineIndex, Location};

/// A script, a module or the argument of an `eval`. Positions are byte offsets into `text`.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    /// WTF-8: UTF-8 that may hold lone surrogates.
    pub text: Box<[u8]>,
    lines: OnceCell<LineIndex>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<Box<[u8]>>) -> Source {
        Source { name: name.into(), text: text.into(), lines: OnceCell::new() }
    }

    pub fn locate(&self, position: u32) -> Location {
        self.lines.get_or_init(|| LineIndex::new(&self.text)).locate(&self.text, position)
    }

    /// The line and column of a position, both counted from 1.
    pub fn line_and_column(&self, position: u32) -> (u32, u32) {
        let location = self.locate(position);
        (location.line, location.column)
    }
}
