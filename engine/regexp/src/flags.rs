//! The letters after a regular expression.

use std::fmt::{self, Write};

use crate::Error;

bitflags::bitflags! {
    /// The flags of a regular expression, with bits in the order of their letters.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// `d`
        const HAS_INDICES = 1;
        /// `g`
        const GLOBAL = 1 << 1;
        /// `i`
        const IGNORE_CASE = 1 << 2;
        /// `m`
        const MULTILINE = 1 << 3;
        /// `s`
        const DOT_ALL = 1 << 4;
        /// `u`
        const UNICODE = 1 << 5;
        /// `v`
        const UNICODE_SETS = 1 << 6;
        /// `y`
        const STICKY = 1 << 7;
    }
}

const LETTERS: &str = "dgimsuvy";

impl Flags {
    /// Parses letters such as `gi`.
    pub fn parse(letters: &str) -> Result<Self, Error> {
        Self::from_units(letters.encode_utf16())
    }

    /// As [`Flags::parse`], from UTF-16.
    pub fn from_units(letters: impl Iterator<Item = u16>) -> Result<Self, Error> {
        const INVALID: Error = Error("invalid flags");
        let mut flags = Self::empty();
        for letter in letters {
            let flag = char::from_u32(letter.into()).and_then(Self::from_letter).filter(|&flag| !flags.contains(flag));
            flags |= flag.ok_or(INVALID)?;
        }
        if flags.contains(Self::UNICODE | Self::UNICODE_SETS) { Err(INVALID) } else { Ok(flags) }
    }

    /// The flag that `letter` stands for.
    pub fn from_letter(letter: char) -> Option<Self> {
        LETTERS.find(letter).map(|bit| Self::from_bits_retain(1 << bit))
    }

    /// Whether text is read as code points (`u` or `v`) rather than code units.
    pub fn is_unicode(self) -> bool {
        self.intersects(Self::UNICODE | Self::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut present = LETTERS.chars().enumerate().filter(|(bit, _)| self.bits() & (1 << bit) != 0);
        present.try_for_each(|(_, letter)| formatter.write_char(letter))
    }
}
