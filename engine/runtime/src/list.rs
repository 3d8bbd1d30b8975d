//! A growable list that the collector can see into.

use crate::{Field, Gc, GcArray, Value, Vm};

struct Backing<T> {
    length: Field<usize>,
    items: Field<Option<GcArray<T>>>,
}

/// A `Vec` in the heap. Copies of it are the same list.
pub struct List<T = Value>(Gc<Backing<T>>);

impl<T> Clone for List<T> {
    fn clone(&self) -> List<T> {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T: Copy + 'static> List<T> {
    pub fn new(vm: &Vm) -> List<T> {
        List(vm.heap.allocate(Backing { length: 0.into(), items: None.into() }))
    }

    pub fn from_slice(vm: &Vm, items: &[T]) -> List<T> {
        let list = List::new(vm);
        items.iter().for_each(|&item| list.push(vm, item));
        list
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.length.get()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn push(self, vm: &Vm, item: T) {
        let length = self.len();
        match self.0.items.get() {
            Some(items) if length < items.len() => items.set(length, item),
            _ => self.0.items.set(Some(GcArray::from_slice(&vm.heap, self.as_slice(), 2 * length + 3, item))),
        }
        self.0.length.set(length + 1);
    }

    pub fn pop(self) -> Option<T> {
        let last = *self.as_slice().last()?;
        self.truncate(self.len() - 1);
        Some(last)
    }

    /// Keeps the items that `keep` accepts, in order.
    pub fn retain(self, mut keep: impl FnMut(T) -> bool) {
        let kept = self.iter().filter(|&item| keep(item)).enumerate().map(|(index, item)| self.set(index, item));
        self.truncate(kept.count());
    }

    pub fn truncate(self, length: usize) {
        self.0.length.set(length.min(self.len()));
        if length == 0 {
            self.0.items.set(None);
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> T {
        self.as_slice()[index]
    }

    #[inline]
    pub fn set(self, index: usize, item: T) {
        assert!(index < self.len());
        self.0.items.get().expect("a list with items has storage").set(index, item);
    }

    /// The items, for reading while nothing changes the list.
    #[inline]
    pub fn as_slice<'a>(self) -> &'a [T] {
        self.0.items.get().map_or(&[], |items| &items.as_slice()[..self.len()])
    }

    /// Sees items that are pushed meanwhile.
    pub fn iter(self) -> impl Iterator<Item = T> {
        (0..).map_while(move |index| self.as_slice().get(index).copied())
    }
}
