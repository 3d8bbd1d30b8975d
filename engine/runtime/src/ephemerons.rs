//! Tables that keep a value alive only as long as its key is, for `WeakMap` and `WeakSet`.

use crate::{External, Value, Vm};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Maps objects and symbols to values. Its order depends on addresses, so it cannot be listed.
#[derive(Default)]
pub struct Ephemerons(RefCell<FxHashMap<Value, Value>>);

/// Says whether the collector has reached the cell at an address.
pub(crate) type IsMarked<'a> = &'a dyn Fn(usize) -> bool;

impl Ephemerons {
    pub fn get(&self, key: Value) -> Option<Value> {
        self.0.borrow().get(&key).copied()
    }

    pub fn insert(&self, vm: &Vm, key: Value, value: Value) {
        vm.heap.charge(2 * size_of::<(Value, Value)>());
        self.0.borrow_mut().insert(key, value);
    }

    /// Says whether the key was there.
    pub fn remove(&self, key: Value) -> bool {
        self.0.borrow_mut().remove(&key).is_some()
    }

    /// Adds the unmarked cells that marked keys keep alive.
    pub(crate) fn trace(&self, is_marked: IsMarked, found: &mut Vec<usize>) {
        let (entries, address) = (self.0.borrow(), |value: &Value| value.bits() as usize);
        let is_unmarked_cell = |value: &&Value| value.kind().is_some() && !is_marked(address(value));
        let mut followed = rustc_hash::FxHashSet::default();
        for (_, value) in entries.iter().filter(|(key, _)| is_marked(address(key))) {
            // A value that is itself a key is followed at once, so that a long chain does not take a round a link.
            let chain = std::iter::successors(Some(value), |value| entries.get(value)).take_while(is_unmarked_cell);
            found.extend(chain.map(address).take_while(|&cell| followed.insert(cell)));
        }
    }

    pub(crate) fn sweep(&self, is_marked: IsMarked) {
        self.0.borrow_mut().retain(|key, _| is_marked(key.bits() as usize));
    }
}

impl Vm {
    pub fn new_ephemerons(&self) -> External<Ephemerons> {
        let table = self.external(Ephemerons::default());
        self.ephemerons.borrow_mut().push(table);
        table
    }
}
