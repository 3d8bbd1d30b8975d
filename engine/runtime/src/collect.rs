//! A collection: the VM's roots, and the tables that hold cells weakly.
#![allow(unsafe_code)]

use crate::ephemerons::IsMarked;
use crate::{Ephemerons, External, Value, Vm};

impl Vm {
    pub fn collect_garbage(&mut self) {
        self.megamorphic.clear();
        let fields = std::ptr::from_mut(self).expose_provenance();
        let roots = [fields..fields + size_of::<Vm>(), self.stack.start() as usize..self.stack_top.address()];
        let tables = self.ephemerons.get_mut();
        let cell_of = |table: &External<Ephemerons>| Value::from(*table).bits() as usize;
        let kept_by_keys = |is_marked: IsMarked| {
            let mut found = Vec::new();
            tables
                .iter()
                .filter(|table| is_marked(cell_of(table)))
                .for_each(|table| table.trace(is_marked, &mut found));
            found
        };
        // SAFETY: both ranges are ours, and `Vm::new` was given this thread's stack base.
        unsafe { self.heap.collect(&roots, self.native_stack_base, &kept_by_keys) };
        let heap = &self.heap;
        tables.retain(|table| heap.survived(cell_of(table)));
        tables.iter().for_each(|table| table.sweep(&|key| heap.survived(key)));
        self.interned.get_mut().sweep(heap);
        self.dependencies.get_mut().sweep(heap);
        self.externals.get_mut().retain(|&(cell, _)| heap.survived(cell));
        self.attached.get_mut().retain(|&(cell, _)| heap.survived(cell));
        self.attached_bytes = self.attached.get_mut().iter().map(|&(_, bytes)| bytes).sum();
        self.weak_references.get_mut().retain(|weak| {
            let alive = heap.survived(weak.address());
            if alive {
                weak.0.set(weak.target().filter(|target| heap.survived(target.bits() as usize)));
            }
            alive && weak.target().is_some()
        });
        self.collections += 1;
    }
}
