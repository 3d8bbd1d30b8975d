//! A collection: the VM's roots, and the tables that hold cells weakly.
#![allow(unsafe_code)]

use crate::ephemerons::{IsMarked, Tracer};
use crate::helpers::CallSite;
use crate::{CallTarget, Closure, Ephemerons, External, Gc, Shared, Value, Vm};
use t8_bytecode::{Reg, Slot};
use t8_config::Ending;
use t8_heap::Extent;

impl Vm {
    /// A collection that a script asked for, in which having been called keeps no closure alive.
    ///
    /// Other collections leave feedback alone, so that what the tiers do does not depend on when they happen.
    pub fn collect_thoroughly(&mut self) {
        let weakened = if self.config.deterministic { Vec::new() } else { self.weaken_call_targets() };
        self.clear_dead_stack();
        self.collect_garbage();
        for (function, slot, callee) in weakened {
            if self.heap.survived(function.address()) && self.heap.survived(callee) {
                function.word(slot.0).set(callee as u64);
            }
        }
    }

    /// Every function that has run. The list keeps none of them alive.
    pub fn linked_functions(&self) -> Vec<Gc<Shared>> {
        self.linked.borrow().clone()
    }

    /// Makes each site that has called one closure name only its function, and gives the closures' addresses.
    /// Not inlined, so that none of them stays in the caller's frame.
    #[inline(never)]
    fn weaken_call_targets(&self) -> Vec<(Gc<Shared>, Slot, usize)> {
        let mut weakened = Vec::new();
        for &function in self.linked.borrow().iter() {
            for site in function.bytecode().instructions.iter().filter_map(|&instruction| CallSite::of(instruction)) {
                let slot = function.word(site.slot.0);
                if let CallTarget::One(callee) = CallTarget::read(slot)
                    && let Some(closure) = callee.data::<Closure>()
                {
                    slot.set(closure.shared.address() as u64);
                    weakened.push((function, site.slot, callee.address()));
                }
            }
        }
        weakened
    }

    /// Wipes both stacks past their tops, where the unused slots of later frames would show the collector old
    /// pointers.
    #[inline(never)]
    pub fn clear_dead_stack(&self) {
        const WORDS: u16 = 2048;
        std::hint::black_box(&mut [0u64; WORDS as usize]);
        (0..WORDS).for_each(|slot| self.stack_top.set(Reg(slot), Value::UNDEFINED));
    }

    /// A full collection.
    pub fn collect_garbage(&mut self) {
        self.collect(Extent::Full);
    }

    /// A minor collection, unless the old generation has grown enough for a full one.
    pub(crate) fn collect_what_is_due(&mut self) {
        self.collect(self.heap.due_extent());
    }

    fn collect(&mut self, mut extent: Extent) {
        let verifies = self.config.verify || self.config.gc_stress;
        if verifies && let Err(offset) = self.heap.verify_barriers() {
            let message = format!("a store at offset {offset} of an old cell had no write barrier");
            _ = self.terminate(Ending::Assertion { rule: None, message });
            extent = Extent::Full;
        }
        if extent == Extent::Full {
            self.megamorphic.clear();
        }
        self.heap.scribbles.set(self.config.gc_stress);
        // Compiled code allocates many times as fast, and the compilers have outweighed a small heap anyway.
        self.heap.is_frugal.set(self.ran[1..].iter().all(|&ran| ran == 0));
        let fields = std::ptr::from_mut(self).expose_provenance();
        let mut roots = self.megamorphic.roots();
        roots.extend([fields..fields + size_of::<Vm>(), self.stack.start() as usize..self.stack_top.address()]);
        let tables = self.ephemerons.get_mut();
        let cell_of = |table: &External<Ephemerons>| Value::from(*table).bits() as usize;
        let mut tracer = Tracer::new(tables);
        let mut kept_by_keys = |is_marked: IsMarked, fresh: &[usize]| tracer.advance(is_marked, fresh);
        // SAFETY: the ranges are ours, `Vm::new` was given this thread's stack base, and a minor collection is due.
        unsafe { self.heap.collect(extent, &roots, self.native_stack_base, &mut kept_by_keys) };
        let heap = &self.heap;
        tables.retain(|table| heap.survived(cell_of(table)));
        tables.iter().for_each(|table| table.sweep(&|key| heap.survived(key)));
        // These two pin what they are given.
        if extent == Extent::Full {
            self.interned.get_mut().sweep(heap);
            self.dependencies.get_mut().sweep(heap);
        }
        self.externals.get_mut().retain(|&(cell, _)| heap.survived(cell));
        self.linked.get_mut().retain(|function| heap.survived(function.address()));
        self.attached.get_mut().retain(|&(cell, _)| heap.survived(cell));
        self.attached_bytes = self.attached.get_mut().iter().map(|&(_, bytes)| bytes).sum();
        self.weak_references.get_mut().retain(|weak| {
            let alive = heap.survived(weak.address());
            if alive {
                weak.0.set(weak.target().filter(|target| heap.survived(target.bits() as usize)));
            }
            alive && weak.target().is_some()
        });
        if verifies {
            heap.remember_contents();
        }
        self.collections += 1;
    }
}
