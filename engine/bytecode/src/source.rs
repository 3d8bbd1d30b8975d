//! Source text and positions in it.

use std::cell::OnceCell;

/// A script, a module or the argument of an `eval`. Positions are byte offsets into `text`.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    /// WTF-8: UTF-8 that may hold lone surrogates.
    pub text: Box<[u8]>,
    line_starts: OnceCell<Vec<u32>>,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<Box<[u8]>>) -> Source {
        Source { name: name.into(), text: text.into(), line_starts: OnceCell::new() }
    }

    /// The line and column of a position, both counted from 1.
    pub fn line_and_column(&self, position: u32) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.iter().enumerate().filter(|&(_, &byte)| byte == b'\n');
            std::iter::once(0).chain(breaks.map(|(at, _)| at as u32 + 1)).collect()
        });
        let position = position.min(self.text.len() as u32);
        let line = starts.partition_point(|&start| start <= position);
        let before = String::from_utf8_lossy(&self.text[starts[line - 1] as usize..position as usize]);
        (line as u32, before.trim_start_matches('\u{feff}').chars().count() as u32 + 1)
    }
}
