//! Pointers into the heap.

use crate::{CARD_REACH, Contents, Heap, cards};
use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A pointer to a cell. It is valid while it is on the stack or in a reachable cell.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// `address` is that of a live cell which starts with a `T`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Gc<T> {
        // SAFETY: cells are not at address zero.
        Gc(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// A reference that keeps the cell alive as the pointer itself would.
    #[inline(always)]
    pub fn get_ref<'a>(self) -> &'a T {
        // SAFETY: the collector sees the reference, which points into the cell.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Gc<T> {
    fn clone(&self) -> Gc<T> {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Gc<T>) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get_ref()
    }
}

/// A mutable field of a cell.
#[repr(transparent)]
#[derive(Default)]
pub struct Field<T>(Cell<T>);

impl<T: Copy> Field<T> {
    #[inline(always)]
    pub const fn new(value: T) -> Field<T> {
        Field(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        self.0.get()
    }

    /// Every store into a cell from Rust goes through here or [`GcArray`], and so through the write barrier.
    #[inline(always)]
    pub fn set(&self, value: T) {
        const { assert!(size_of::<T>() <= CARD_REACH) };
        if size_of::<T>() >= size_of::<usize>() {
            cards::dirty(self.0.as_ptr().addr());
        }
        self.0.set(value);
    }

    /// A store without the barrier: the value is no pointer, or nothing can have collected since the cell was made.
    #[inline(always)]
    pub fn set_unnoticed(&self, value: T) {
        self.0.set(value);
    }
}

impl<T: Copy> From<T> for Field<T> {
    fn from(value: T) -> Field<T> {
        Field::new(value)
    }
}

/// A fixed-length array in the heap.
///
/// ```text
/// | 0: u32 | length: u32 | items… |
/// ```
#[repr(transparent)]
pub struct GcArray<T>(NonNull<[u32; 2]>, PhantomData<T>);

impl<T> Clone for GcArray<T> {
    fn clone(&self) -> GcArray<T> {
        *self
    }
}

impl<T> Copy for GcArray<T> {}

impl<T: Copy> GcArray<T> {
    pub const LENGTH_OFFSET: i32 = 4;
    pub const ITEMS_OFFSET: i32 = 8;

    #[inline]
    pub fn new(heap: &Heap, length: usize, fill: T) -> GcArray<T> {
        GcArray::from_slice(heap, &[], length, fill)
    }

    /// `items`, padded with `fill` to `length`.
    #[inline]
    pub fn from_slice(heap: &Heap, items: &[T], length: usize, fill: T) -> GcArray<T> {
        const { assert!(align_of::<T>() <= 8) };
        assert!(items.len() <= length && length <= u32::MAX as usize);
        let contents = if size_of::<T>() < 8 { Contents::Bytes } else { Contents::Pointers };
        let array = GcArray(heap.allocate_bytes(8 + length * size_of::<T>(), contents).cast(), PhantomData);
        // SAFETY: the cell has room for the header and `length` items, and nothing else points to it yet.
        unsafe {
            array.0.write([0, length as u32]);
            std::ptr::copy_nonoverlapping(items.as_ptr(), array.items(), items.len());
            (items.len()..length).for_each(|index| array.items().add(index).write(fill));
        }
        array
    }

    /// # Safety
    /// `address` is that of a live array of `T`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> GcArray<T> {
        // SAFETY: cells are not at address zero.
        GcArray(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)) }, PhantomData)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[inline(always)]
    pub fn items(self) -> *mut T {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        // SAFETY: every array has its header.
        unsafe { self.0.as_ref()[1] as usize }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn fields<'a>(self) -> &'a [Field<T>] {
        // SAFETY: the items are initialised, `Field` is transparent, and the slice keeps the cell alive.
        unsafe { std::slice::from_raw_parts(self.items().cast(), self.len()) }
    }

    /// The items, for reading while nothing writes to the array.
    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [T] {
        // SAFETY: as in `fields`.
        unsafe { std::slice::from_raw_parts(self.items(), self.len()) }
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> T {
        self.fields()[index].get()
    }

    #[inline(always)]
    pub fn set(self, index: usize, value: T) {
        self.fields()[index].set(value);
    }

    /// The same array without its first item, whose place the header takes.
    ///
    /// # Safety
    /// The array is not used again through any other pointer.
    pub unsafe fn without_first(self) -> GcArray<T> {
        assert!(size_of::<T>() == 8 && self.len() > 1);
        cards::dirty(self.items().addr());
        // SAFETY: the first item is as large as a header, and a pointer into a cell keeps all of it alive.
        unsafe {
            self.0.add(1).write([0, self.len() as u32 - 1]);
            GcArray(self.0.add(1), PhantomData)
        }
    }

    /// Copies `count` items from `source`, which may be this array.
    pub fn copy_from(self, at: usize, source: GcArray<T>, from: usize, count: usize) {
        assert!(at + count <= self.len() && from + count <= source.len());
        cards::dirty_range(self.items().wrapping_add(at).addr(), count * size_of::<T>());
        // SAFETY: both ranges are in bounds.
        unsafe { std::ptr::copy(source.items().add(from), self.items().add(at), count) };
    }
}
