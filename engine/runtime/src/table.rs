//! Property keys in insertion order. An entry's index is the slot of its value.

use crate::{Attributes, Field, Gc, GcArray, Key, List, Vm};

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// `None` once deleted.
    pub key: Option<Key>,
    pub attributes: Attributes,
}

/// A chain of shapes shares one table, and each sees only its first so many entries.
pub(crate) struct Table {
    pub entries: List<Entry>,
    /// Entry indices plus one, by hash; made once a linear search gets slow.
    buckets: Field<Option<GcArray<u32>>>,
    pub deleted: Field<u32>,
}

#[inline]
fn hash(key: Key) -> usize {
    (key.raw().bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize
}

impl Table {
    const MAX_LINEAR: usize = 8;

    pub fn new(vm: &Vm, entries: &[Entry]) -> Gc<Table> {
        vm.heap.allocate(Table { entries: List::from_slice(vm, entries), buckets: None.into(), deleted: 0.into() })
    }

    #[inline]
    pub fn find(&self, vm: &Vm, key: Key, count: usize) -> Option<(usize, Attributes)> {
        let entries = &self.entries.as_slice()[..count];
        let slot = if count <= Table::MAX_LINEAR {
            entries.iter().position(|entry| entry.key == Some(key))?
        } else {
            let buckets = self.buckets.get().unwrap_or_else(|| self.rehash(vm)).as_slice();
            let slots = (hash(key)..).map_while(|at| (buckets[at & (buckets.len() - 1)] as usize).checked_sub(1));
            slots.into_iter().find(|&slot| entries.get(slot).is_some_and(|entry| entry.key == Some(key)))?
        };
        Some((slot, entries[slot].attributes))
    }

    pub fn push(&self, vm: &Vm, key: Key, attributes: Attributes) {
        self.entries.push(vm, Entry { key: Some(key), attributes });
        match self.buckets.get() {
            Some(buckets) if 2 * self.entries.len() <= buckets.len() => link(buckets, key, self.entries.len() - 1),
            _ => self.buckets.set(None),
        }
    }

    #[cold]
    fn rehash(&self, vm: &Vm) -> GcArray<u32> {
        let buckets = GcArray::new(&vm.heap, (3 * self.entries.len()).next_power_of_two(), 0);
        for (slot, entry) in self.entries.iter().enumerate() {
            entry.key.inspect(|&key| link(buckets, key, slot));
        }
        self.buckets.set(Some(buckets));
        buckets
    }
}

fn link(buckets: GcArray<u32>, key: Key, slot: usize) {
    let mut at = hash(key) & (buckets.len() - 1);
    while buckets.get(at) != 0 {
        at = (at + 1) & (buckets.len() - 1);
    }
    buckets.set(at, slot as u32 + 1);
}
