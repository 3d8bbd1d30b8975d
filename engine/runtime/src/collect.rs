//! A collection: the VM's roots, and the tables that hold cells weakly.
#![allow(unsafe_code)]

use crate::Vm;

impl Vm {
    pub fn collect_garbage(&mut self) {
        self.megamorphic.clear();
        let fields = std::ptr::from_mut(self).expose_provenance();
        let roots = [fields..fields + size_of::<Vm>(), self.stack.start() as usize..self.stack_top.address()];
        // SAFETY: both ranges are ours, and `Vm::new` was given this thread's stack base.
        unsafe { self.heap.collect(&roots, self.native_stack_base) };
        let heap = &self.heap;
        self.interned.get_mut().sweep(heap);
        self.dependencies.get_mut().sweep(heap);
        self.externals.get_mut().retain(|&(cell, _)| heap.survived(cell));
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
