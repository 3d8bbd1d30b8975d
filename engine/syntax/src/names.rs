//! Interned identifiers.

use crate::scanner::RESERVED_WORDS;
use std::hash::Hasher;
use std::sync::LazyLock;

/// An identifier, as an index into the [`Names`] of its source text.
///
/// Private names start with `#`, and the variables that the engine makes up start with `.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub(crate) u32);

macro_rules! well_known {
    ($($constant:ident $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }
        impl Name {
            $(#[doc = concat!("`", $text, "`")]
            pub const $constant: Name = Name(RESERVED_WORDS.len() as u32 + Position::$constant as u32);)*
        }
        const WELL_KNOWN: &[&str] = &[$($text,)*];
    };
}

well_known! {
    IMPLEMENTS "implements", INTERFACE "interface", LET "let", PACKAGE "package", PRIVATE "private",
    PROTECTED "protected", PUBLIC "public", STATIC "static", YIELD "yield", APPLY "apply", ARGUMENTS "arguments", AS "as",
    ASYNC "async", AWAIT "await", CONSTRUCTOR "constructor", EVAL "eval", FROM "from", GET "get", META "meta",
    OF "of", PROTOTYPE "prototype", SET "set", TARGET "target", UNDEFINED "undefined", USING "using",
    PROTO "__proto__", PRIVATE_CONSTRUCTOR "#constructor", THIS ".this", NEW_TARGET ".new.target",
    THIS_FUNCTION ".this_function", HOME_OBJECT ".home_object", FIELDS ".fields", DEFAULT_EXPORT ".default",
}

impl Name {
    pub(crate) fn is_reserved_in_strict_mode(self) -> bool {
        (Self::IMPLEMENTS..=Self::YIELD).contains(&self)
    }

    pub(crate) fn is_eval_or_arguments(self) -> bool {
        self == Self::EVAL || self == Self::ARGUMENTS
    }
}

/// The identifiers of one source text. It is three flat arrays, so that starting a new one is three copies.
#[derive(Clone, Debug)]
pub struct Names {
    text: String,
    /// Name `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    /// Each name's hash and index. Open addressing; at most half full.
    table: Vec<(u32, u32)>,
}

const VACANT: (u32, u32) = (0, u32::MAX);

/// Compares words at a time, inline: names are too short for a call to `memcmp` to pay.
#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }
    match left.len() {
        length if length != right.len() => false,
        1 => same_ends::<1>(left, right),
        2..4 => same_ends::<2>(left, right),
        4..8 => same_ends::<4>(left, right),
        8..16 => same_ends::<8>(left, right),
        16..=32 => same_ends::<16>(left, right),
        _ => left == right,
    }
}

impl Default for Names {
    fn default() -> Self {
        static INITIAL: LazyLock<Names> = LazyLock::new(|| {
            let mut names = Names { text: String::new(), bounds: vec![0], table: vec![VACANT; 512] };
            for word in RESERVED_WORDS.iter().map(|(word, _)| word).chain(WELL_KNOWN) {
                names.intern(word.as_bytes());
            }
            names
        });
        INITIAL.clone()
    }
}

impl Names {
    /// How a name is spelt.
    pub fn text(&self, name: Name) -> &str {
        &self.text[self.range(name.0)]
    }

    /// Whether this is a private name or one that the engine made up. No `with` or `eval` can shadow those.
    pub fn is_internal(&self, name: Name) -> bool {
        self.text(name).starts_with(['.', '#'])
    }

    fn range(&self, index: u32) -> std::ops::Range<usize> {
        self.bounds[index as usize] as usize..self.bounds[index as usize + 1] as usize
    }

    /// `word` is UTF-8.
    #[inline]
    pub(crate) fn intern(&mut self, word: &[u8]) -> Name {
        let mut hasher = rustc_hash::FxHasher::default();
        hasher.write(word);
        let (hash, mask) = (hasher.finish() as u32, self.table.len() - 1);
        let mut at = hash as usize & mask;
        loop {
            match self.table[at] {
                VACANT => return self.insert(hash, word),
                (found, index) if found == hash && same_bytes(&self.text.as_bytes()[self.range(index)], word) => {
                    return Name(index);
                }
                _ => at = (at + 1) & mask,
            }
        }
    }

    #[cold]
    fn insert(&mut self, hash: u32, word: &[u8]) -> Name {
        let index = self.bounds.len() as u32 - 1;
        self.text.push_str(&String::from_utf8_lossy(word));
        self.bounds.push(self.text.len() as u32);
        if self.bounds.len() * 2 > self.table.len() {
            let larger = vec![VACANT; self.table.len() * 2];
            let old = std::mem::replace(&mut self.table, larger);
            old.into_iter().filter(|&entry| entry != VACANT).for_each(|entry| self.place(entry));
        }
        self.place((hash, index));
        Name(index)
    }

    fn place(&mut self, entry: (u32, u32)) {
        let mask = self.table.len() - 1;
        let mut at = entry.0 as usize & mask;
        while self.table[at] != VACANT {
            at = (at + 1) & mask;
        }
        self.table[at] = entry;
    }
}
