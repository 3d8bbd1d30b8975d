//! The two generations. Marks are sticky: a cell that has survived a collection keeps its mark and is old, and a minor
//! collection traces only from the roots and from the old cells that were written to.

use crate::cards::{self, CARD_BYTES, CARD_REACH, PAGE_BYTES};
use crate::collect::{is_marked, locate};
use crate::space::{BLOCK_BYTES, Block, Use};
use crate::{Contents, Heap};
use std::cell::{Cell, RefCell};
use std::ops::Range;

/// Collections are at least this many bytes of allocation apart.
pub(crate) const MIN_ALLOWANCE: usize = 512 << 10;
/// Once speed matters more than memory: the least and most between minor collections, and the least between full ones.
const HASTY_NURSERY: (usize, usize) = (4 << 20, 32 << 20);
const HASTY_GROWTH: usize = 8 << 20;
/// Collections are at most this many apart, so that what is allocated between two of them fits in the address space.
const MAX_ALLOWANCE: usize = 256 << 20;

/// Which cells a collection may free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Those made since the last collection.
    Minor,
    Full,
}

#[derive(Default)]
pub(crate) struct Generations {
    /// How many old bytes make a full collection due; zero before the first.
    full_at: Cell<usize>,
    /// Memory outside the heap that cells have taken since the last full collection.
    pub charged: Cell<usize>,
    /// How much to allocate between two minor collections of a small heap.
    nursery: Cell<usize>,
    pub pinned: RefCell<Vec<usize>>,
    /// For the verifier: the heap's words as the last collection left them.
    shadow: RefCell<Vec<usize>>,
}

impl Heap {
    /// The extent that the next collection should have.
    pub fn due_extent(&self) -> Extent {
        let Generations { full_at, charged, .. } = &self.generations;
        let has_room = self.live_bytes().saturating_add(charged.get()) < full_at.get();
        if has_room && self.cards.are_complete() { Extent::Minor } else { Extent::Full }
    }

    /// Keeps a cell alive until the next full collection, so that a weak table which holds it need not be swept before.
    #[inline]
    pub fn pin(&self, address: usize) {
        if self.generations.full_at.get() > 0 {
            self.generations.pinned.borrow_mut().push(address);
        }
    }

    pub(crate) fn plan_next_collection(&self, finished: Extent, was_live: usize, live_bytes: usize) {
        let Generations { full_at, charged, nursery, .. } = &self.generations;
        if finished == Extent::Minor {
            // A small nursery stays in the processor's cache, and in a large one more has time to die.
            match live_bytes.saturating_sub(was_live) {
                survived if survived > nursery.get() / 32 => nursery.update(|bytes| bytes * 2),
                survived if survived < nursery.get() / 256 => nursery.update(|bytes| bytes / 2),
                _ => {}
            }
        }
        let (least, most) = if self.is_frugal.get() { (MIN_ALLOWANCE, MIN_ALLOWANCE) } else { HASTY_NURSERY };
        nursery.set(nursery.get().clamp(least, most));
        if finished == Extent::Full {
            let growth = if self.is_frugal.get() { live_bytes / 2 } else { live_bytes.max(HASTY_GROWTH) };
            full_at.set(live_bytes + growth.clamp(nursery.get(), MAX_ALLOWANCE));
            charged.set(0);
        }
        // Each collection passes over every block and some tables, which this spreads over enough allocation.
        self.allowance.set((live_bytes / 4).clamp(nursery.get(), MAX_ALLOWANCE) as isize);
    }

    /// Cleans every card, and gives the parts of marked cells that the dirty ones stand for.
    pub(crate) fn take_written(&self, blocks: &[Block]) -> Vec<Range<usize>> {
        self.cards.begin_cleaning();
        let (base, mut written) = (self.region.start() as usize, Vec::<Range<usize>>::new());
        let mut note = |cell: Range<usize>, card: usize| {
            let part = base + cell.start.max(card)..base + cell.end.min(card + CARD_BYTES + CARD_REACH);
            match written.last_mut() {
                _ if part.is_empty() => {}
                Some(last) if last.end >= part.start => last.end = part.end,
                _ => written.push(part),
            }
        };
        for (index, block) in blocks.iter().enumerate() {
            let first = if let Use::Continues { first } = block.usage { first as usize } else { index };
            let (whole, start) = (&blocks[first], first * BLOCK_BYTES);
            let may_matter = whole.contents == Contents::Pointers && whole.marks.iter().any(|&marks| marks != 0);
            for page in (index * BLOCK_BYTES..(index + 1) * BLOCK_BYTES).step_by(PAGE_BYTES) {
                let dirty = cards::clean_page(base + page).take_while(|_| may_matter);
                for card in dirty.map(|offset| page + offset) {
                    let (size, cell_at) = (whole.cell_bytes as usize, |offset| whole.cell_at(offset - start));
                    let cells = cell_at(card)..cell_at(card + CARD_BYTES - 1) + 1;
                    whole.marked(cells).for_each(|cell| note(start + cell * size..start + (cell + 1) * size, card));
                }
            }
        }
        written
    }

    /// Empty under AddressSanitizer, which forbids reading free cells.
    fn words(&self, blocks: usize) -> &[usize] {
        let count = if cfg!(asan) { 0 } else { blocks * BLOCK_BYTES / 8 };
        // SAFETY: the blocks are inside the region, and the verifier writes to no cell.
        unsafe { std::slice::from_raw_parts(self.region.start().cast(), count) }
    }

    /// Records the heap for [`Heap::verify_barriers`]; to be called after each collection.
    pub fn remember_contents(&self) {
        let shadow = &mut *self.generations.shadow.borrow_mut();
        shadow.clear();
        shadow.extend_from_slice(self.words(self.space.borrow().blocks.len()));
    }

    /// Checks that every old cell that has been made to point to a young one has a dirty card. The error is the offset
    /// in its cell of a word that has none.
    pub fn verify_barriers(&self) -> Result<(), usize> {
        if !self.cards.are_complete() {
            return Ok(());
        }
        let (blocks, base) = (&self.space.borrow().blocks, self.region.start() as usize);
        let shadow = self.generations.shadow.borrow();
        let cards = self.words(blocks.len()).chunks(CARD_BYTES / 8).zip(shadow.chunks(CARD_BYTES / 8));
        let changed = (0..).step_by(CARD_BYTES).zip(cards).filter(|(_, (now, was))| now != was);
        let words = changed.flat_map(|(card, (now, was))| (card..).step_by(8).zip(now.iter().zip(was)));
        // Two small numbers side by side can look like a pointer, but hardly like one to the start of a cell.
        for (offset, (&word, _)) in words.filter(|&(_, (word, was))| word != was && word % 16 == 0) {
            let Some((index, cell, start)) = locate(blocks, offset) else { continue };
            let target = word.wrapping_sub(base);
            let is_old_to_young = blocks[index].contents == Contents::Pointers
                && blocks[index].is_marked(cell)
                && locate(blocks, target).is_some()
                && !is_marked(blocks, target);
            let is_noted =
                [offset, start.max(offset.saturating_sub(CARD_REACH))].into_iter().any(|at| cards::is_dirty(base + at));
            if is_old_to_young && !is_noted && !self.generations.pinned.borrow().contains(&word) {
                return Err(offset - start);
            }
        }
        Ok(())
    }
}
