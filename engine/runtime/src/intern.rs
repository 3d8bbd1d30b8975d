//! The table that makes equal property names the same string. It holds them weakly.

use crate::{Chars, Heap, Str, Vm};

#[derive(Clone)]
pub(crate) struct InternTable {
    slots: Vec<Option<Str>>,
    count: usize,
}

impl InternTable {
    pub fn new() -> InternTable {
        InternTable { slots: vec![None; 4096], count: 0 }
    }

    fn find(&self, hash: u32, chars: Chars) -> Option<Str> {
        let mask = self.slots.len() - 1;
        (hash as usize..)
            .map_while(|at| self.slots[at & mask])
            .find(|found| found.known_hash() == hash && found.flat_chars() == chars)
    }

    fn insert(&mut self, string: Str) {
        if 2 * self.count >= self.slots.len() {
            self.rebuild(2 * self.slots.len(), |_| true);
        }
        let mask = self.slots.len() - 1;
        let mut at = string.known_hash() as usize & mask;
        while self.slots[at].is_some() {
            at = (at + 1) & mask;
        }
        self.slots[at] = Some(string);
        self.count += 1;
    }

    fn rebuild(&mut self, capacity: usize, keep: impl Fn(Str) -> bool) {
        let old = std::mem::replace(self, InternTable { slots: vec![None; capacity], count: 0 });
        old.slots.into_iter().flatten().filter(|&string| keep(string)).for_each(|string| self.insert(string));
    }

    pub fn sweep(&mut self, heap: &Heap) {
        self.rebuild(self.slots.len(), |string| heap.survived(string.address()));
    }
}

impl Vm {
    #[inline]
    pub fn intern(&self, string: Str) -> Str {
        if string.has(Str::INTERNED) {
            return string;
        }
        self.intern_with(string.hash(self), string.flat_chars(), || string)
    }

    pub fn intern_chars(&self, chars: Chars) -> Str {
        self.intern_with(chars.hash(), chars, || self.fresh_string(chars))
    }

    fn intern_with(&self, hash: u32, chars: Chars, create: impl FnOnce() -> Str) -> Str {
        let mut table = self.interned.borrow_mut();
        table.find(hash, chars).unwrap_or_else(|| {
            let string = create();
            string.hash(self);
            string.mark_interned();
            table.insert(string);
            self.heap.pin(string.address());
            string
        })
    }
}
