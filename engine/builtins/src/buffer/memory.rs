//! The bytes of buffers. All raw access to them from built-ins is here.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicUsize};

use t8_runtime::{Contents, Obj, Vm};

use super::wait::Waiters;

/// The memory of a SharedArrayBuffer, which several agents may hold.
pub struct SharedBlock {
    words: Box<[AtomicU64]>,
    pub(super) length: AtomicUsize,
    pub(super) max_length: Option<usize>,
    /// Whether another agent may hold it.
    pub(super) was_sent: AtomicBool,
    pub(super) waiters: Mutex<Waiters>,
}

impl SharedBlock {
    pub(super) fn new(length: usize, max_length: Option<usize>) -> Self {
        // SAFETY: zero is a valid `AtomicU64`.
        let words = unsafe { Box::new_zeroed_slice(max_length.unwrap_or(length).div_ceil(8)).assume_init() };
        Self { words, length: length.into(), max_length, was_sent: false.into(), waiters: Mutex::default() }
    }

    /// Valid while a buffer holds the block.
    pub(super) fn capacity(&self) -> Bytes {
        Bytes { start: self.words.as_ptr().cast_mut().cast(), length: 8 * self.words.len() }
    }
}

/// A stretch of a buffer. In the heap, it keeps its cell alive as any pointer does.
#[derive(Clone, Copy)]
pub struct Bytes {
    start: *mut u8,
    length: usize,
}

impl Bytes {
    pub const EMPTY: Self = Self { start: std::ptr::dangling_mut::<u64>().cast(), length: 0 };

    /// Zeroes, aligned for every element type.
    pub fn allocate(vm: &Vm, length: usize) -> Self {
        if length == 0 {
            Self::EMPTY
        } else {
            Self { start: vm.heap.allocate_bytes(length, Contents::Bytes).as_ptr(), length }
        }
    }

    pub fn len(self) -> usize {
        self.length
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.length);
        Self { start: self.start.wrapping_add(range.start), length: range.len() }
    }

    /// The `index`th stretch of `size` bytes.
    #[inline]
    pub fn element(self, index: usize, size: usize) -> Self {
        self.slice(index * size..(index + 1) * size)
    }

    /// Overwrites the start with `source`, which may overlap it.
    pub fn copy_from(self, source: Self) {
        // SAFETY: both stretches are in bounds.
        unsafe { self.slice(0..source.length).start.copy_from(source.start, source.length) }
    }

    /// Overwrites the start with `source`.
    #[inline]
    pub fn write(self, source: &[u8]) {
        // SAFETY: in bounds, and no Rust reference points into a buffer.
        unsafe { self.slice(0..source.len()).start.copy_from_nonoverlapping(source.as_ptr(), source.len()) }
    }

    /// Fills it with copies of its first `size` bytes.
    pub fn repeat_start(self, mut size: usize) {
        while size < self.length {
            self.slice(size..self.length).copy_from(self.slice(0..size.min(self.length - size)));
            size *= 2;
        }
    }

    pub fn clear(self) {
        // SAFETY: in bounds.
        unsafe { self.start.write_bytes(0, self.length) }
    }

    pub fn to_vec(self) -> Vec<u8> {
        let mut copy = vec![0; self.length];
        Self { start: copy.as_mut_ptr(), length: self.length }.copy_from(self);
        copy
    }

    /// Its one, two, four or eight bytes as a number, in the host's order.
    #[inline]
    pub fn load(self) -> u64 {
        // SAFETY: each arm reads as many bytes as there are.
        unsafe {
            match self.length {
                1 => self.start.read().into(),
                2 => self.start.cast::<u16>().read_unaligned().into(),
                4 => self.start.cast::<u32>().read_unaligned().into(),
                _ => self.slice(0..8).start.cast::<u64>().read_unaligned(),
            }
        }
    }

    /// The opposite of [`Bytes::load`]; higher bits are dropped.
    #[inline]
    pub fn store(self, bits: u64) {
        match self.length {
            1 => self.write(&[bits as u8]),
            2 => self.write(&(bits as u16).to_ne_bytes()),
            4 => self.write(&(bits as u32).to_ne_bytes()),
            _ => self.write(&bits.to_ne_bytes()),
        }
    }

    /// Changes an element atomically, and gives its old bits.
    pub fn update(self, change: impl Fn(u64) -> u64) -> u64 {
        assert!(matches!(self.length, 1 | 2 | 4 | 8) && self.start.addr().is_multiple_of(self.length));
        // SAFETY: the bytes are in bounds, and aligned for the atomic of their size.
        unsafe {
            match self.length {
                1 => AtomicU8::from_ptr(self.start).update(SeqCst, SeqCst, |old| change(old.into()) as u8).into(),
                2 => AtomicU16::from_ptr(self.start.cast())
                    .update(SeqCst, SeqCst, |old| change(old.into()) as u16)
                    .into(),
                4 => AtomicU32::from_ptr(self.start.cast())
                    .update(SeqCst, SeqCst, |old| change(old.into()) as u32)
                    .into(),
                _ => AtomicU64::from_ptr(self.start.cast()).update(SeqCst, SeqCst, change),
            }
        }
    }

    /// Makes these bytes, which belong to its buffer, the elements of a typed array.
    pub fn show_through(self, vm: &Vm, array: Obj, element_size: usize) {
        assert!(self.start.addr().is_multiple_of(element_size));
        // SAFETY: aligned and in bounds; the array holds the buffer, which repoints it before giving the bytes up.
        unsafe { vm.point_typed_array(array, self.start, self.length / element_size) }
    }
}
