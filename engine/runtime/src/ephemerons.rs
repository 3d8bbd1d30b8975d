//! Tables that keep a value alive only as long as its key is, for `WeakMap` and `WeakSet`.

use crate::{External, Value, Vm};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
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

    pub(crate) fn sweep(&self, is_marked: IsMarked) {
        self.0.borrow_mut().retain(|key, _| is_marked(key.bits() as usize));
    }
}

/// Finds what marked keys in marked tables keep alive, looking at each entry once however long the chains are.
pub(crate) struct Tracer {
    /// The tables that have not been seen marked, by their cells.
    tables: FxHashMap<usize, External<Ephemerons>>,
    /// The values of the keys that have not been seen marked.
    waiting: FxHashMap<usize, SmallVec<[usize; 1]>>,
    has_started: bool,
}

impl Tracer {
    pub fn new(tables: &[External<Ephemerons>]) -> Tracer {
        let tables = tables.iter().map(|&table| (Value::from(table).bits() as usize, table)).collect();
        Tracer { tables, waiting: FxHashMap::default(), has_started: false }
    }

    /// The cells to keep now that `fresh` have been marked.
    pub fn advance(&mut self, is_marked: IsMarked, fresh: &[usize]) -> Vec<usize> {
        let reached: Vec<_> = if std::mem::replace(&mut self.has_started, true) {
            fresh.iter().filter_map(|cell| self.tables.remove(cell)).collect()
        } else {
            self.tables.extract_if(|&cell, _| is_marked(cell)).map(|(_, table)| table).collect()
        };
        let mut found: Vec<_> = fresh.iter().filter_map(|cell| self.waiting.remove(cell)).flatten().collect();
        for table in reached {
            for (key, value) in (*table).0.borrow().iter().filter(|(_, value)| value.kind().is_some()) {
                let (key, value) = (key.bits() as usize, value.bits() as usize);
                if is_marked(key) { found.push(value) } else { self.waiting.entry(key).or_default().push(value) }
            }
        }
        found
    }
}

impl Vm {
    pub fn new_ephemerons(&self) -> External<Ephemerons> {
        let table = self.external(Ephemerons::default());
        self.ephemerons.borrow_mut().push(table);
        table
    }
}
