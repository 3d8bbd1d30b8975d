//! A structural hash of what a program left in its globals. It runs no JavaScript.

use crate::{Kind, Obj, Value, Vm};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};

struct Digest<'a> {
    vm: &'a Vm,
    hasher: FxHasher,
    /// Objects are numbered as they are met, so that sharing and cycles are seen and addresses are not.
    numbers: FxHashMap<usize, usize>,
    queue: Vec<Obj>,
    /// How many objects are looked into, and how many properties and elements of each.
    breadth: usize,
}

impl<'a> Digest<'a> {
    const MAX_STRING: usize = 1 << 16;

    fn new(vm: &'a Vm, breadth: usize) -> Digest<'a> {
        Digest { vm, hasher: FxHasher::default(), numbers: FxHashMap::default(), queue: Vec::new(), breadth }
    }

    fn finish(mut self) -> u64 {
        for visited in 0..self.breadth {
            let Some(&object) = self.queue.get(visited) else { break };
            self.object(object);
        }
        self.hasher.finish()
    }

    fn value(&mut self, value: Value) {
        value.kind().hash(&mut self.hasher);
        if let Some(object) = value.as_object() {
            let number = *self.numbers.entry(object.address()).or_insert_with(|| {
                self.queue.push(object);
                self.queue.len()
            });
            number.hash(&mut self.hasher);
        } else if let Some(string) = value.as_string() {
            (string.len(), (string.len() <= Digest::MAX_STRING).then(|| string.hash(self.vm))).hash(&mut self.hasher);
        } else if let Some(bigint) = value.as_bigint() {
            bigint.to_big().hash(&mut self.hasher);
        } else if let Some(symbol) = value.as_symbol() {
            self.value(symbol.description);
        } else if value.kind().is_none() {
            value.as_number().map_or(value, Value::number).hash(&mut self.hasher);
        }
    }

    fn properties(&mut self, object: Obj, first_slot: usize) {
        let entries = object.shape().entries().iter().enumerate().skip(first_slot);
        for (slot, key, entry) in entries.filter_map(|(slot, entry)| Some((slot, entry.key?, entry))).take(self.breadth)
        {
            let property = self.vm.read_slot(object, slot, entry.attributes);
            [key.raw(), property.value, property.setter].into_iter().for_each(|value| self.value(value));
            property.attributes.hash(&mut self.hasher);
        }
    }

    fn object(&mut self, object: Obj) {
        // Whether a function has its own properties yet depends on who has asked for them.
        self.vm.materialise(object);
        if object.kind() == Kind::Native {
            return;
        }
        let is_plain = object.kind() != Kind::Array && object.kind() != Kind::TypedArray;
        (!is_plain).then(|| object.length()).hash(&mut self.hasher);
        let room = if object.kind() == Kind::TypedArray { 1 << 16 } else { object.elements().len() as u32 };
        for index in (0..object.length().min(room)).take(self.breadth) {
            if let Some(element) = self.vm.typed_element(object, index as usize).or(object.dense_element(index)) {
                index.hash(&mut self.hasher);
                self.value(element);
            }
        }
        self.properties(object, 0);
    }
}

impl Vm {
    /// Covers the script-level bindings and the global object's properties from `first_global` on.
    pub fn digest(&self, first_global: usize) -> u64 {
        let mut digest = Digest::new(self, usize::MAX);
        digest.properties(self.realm().lexicals, 0);
        digest.properties(self.realm().global, first_global);
        digest.finish()
    }

    /// Covers a value and the first few things that it leads to.
    pub(crate) fn shallow_digest(&self, value: Value) -> u64 {
        let mut digest = Digest::new(self, 8);
        match value.as_context() {
            Some(context) => context.slots().iter().take(digest.breadth).for_each(|slot| digest.value(slot.get())),
            None => digest.value(value),
        }
        digest.finish()
    }
}
