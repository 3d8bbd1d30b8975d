//! What can come next in the text if a match is to go on. Knowing it saves most choice points.

use std::ops::BitOr;

use crate::ast::{Assertion, Node};
use crate::char_set::{CharSet, MAX_CODE_POINT};

/// A bit for each Latin-1 unit, one for all other units together, and one for the end of the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lookahead([u64; 5]);

impl Lookahead {
    pub const WIDE_UNIT: usize = 256;
    pub const END: usize = 257;
    pub const NOTHING: Self = Self([0; 5]);
    pub const ANYTHING: Self = Self([u64::MAX, u64::MAX, u64::MAX, u64::MAX, 0b11]);

    fn with(mut self, bit: usize) -> Self {
        self.0[bit / 64] |= 1 << (bit % 64);
        self
    }

    pub fn of_set(set: &CharSet) -> Self {
        let narrow = set.ranges().iter().take_while(|range| range.0 <= 0xFF);
        let bits = narrow.flat_map(|&(first, last)| first as usize..last.min(0xFF) as usize + 1);
        bits.chain(set.overlaps(0x100, MAX_CODE_POINT).then_some(Self::WIDE_UNIT)).fold(Self::NOTHING, Self::with)
    }

    #[inline(always)]
    pub fn allows(&self, bit: usize) -> bool {
        self.0[bit / 64] >> (bit % 64) & 1 != 0
    }

    pub fn is_disjoint(self, other: Self) -> bool {
        self.0.iter().zip(other.0).all(|(a, b)| a & b == 0)
    }

    /// The Latin-1 units that it allows, if they are few enough for `memchr`.
    pub fn few_bytes(self) -> Option<Vec<u8>> {
        let count: u32 = self.0[..4].iter().map(|word| word.count_ones()).sum();
        (count <= 3 && !self.allows(Self::END))
            .then(|| (0..=u8::MAX).filter(|&byte| self.allows(byte.into())).collect())
    }
}

impl BitOr for Lookahead {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

/// What the text can start with where `node` matches forwards and is followed by something that starts with `follow`.
pub fn first(node: &Node, follow: Lookahead) -> Lookahead {
    let (own, may_be_empty) = own_first(node);
    if may_be_empty { own | follow } else { own }
}

/// What `node` itself can start with, and whether it can also leave that to what follows.
fn own_first(node: &Node) -> (Lookahead, bool) {
    match node {
        Node::Char(point) => (Lookahead::NOTHING.with((*point as usize).min(Lookahead::WIDE_UNIT)), false),
        Node::Set(set) => (Lookahead::of_set(set), false),
        Node::Sequence(terms) => {
            let mut all = Lookahead::NOTHING;
            for (own, may_be_empty) in terms.iter().map(own_first) {
                all = all | own;
                if !may_be_empty {
                    return (all, false);
                }
            }
            (all, true)
        }
        Node::Alternatives(alternatives) => {
            alternatives.iter().map(own_first).fold((Lookahead::NOTHING, false), |a, b| (a.0 | b.0, a.1 || b.1))
        }
        Node::Capture { body, .. } => own_first(body),
        Node::Repeat(repeat) => {
            let (own, may_be_empty) = own_first(&repeat.body);
            (own, may_be_empty || repeat.min == 0)
        }
        Node::BackReference { .. } => (Lookahead::ANYTHING, true),
        Node::Assertion(Assertion::InputEnd) => (Lookahead::NOTHING.with(Lookahead::END), false),
        Node::Assertion(_) | Node::Look { .. } => (Lookahead::NOTHING, true),
    }
}
