//! Reserved address space.

use std::ptr::NonNull;

/// Zeroed memory that costs nothing until it is touched.
pub struct Region {
    start: NonNull<u8>,
    bytes: usize,
}

impl Region {
    pub fn reserve(bytes: usize) -> Region {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping aliases nothing.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        assert!(start != libc::MAP_FAILED, "cannot reserve {bytes} bytes: {}", std::io::Error::last_os_error());
        Region { start: NonNull::new(start.cast()).expect("mmap does not map page zero"), bytes }
    }

    pub(crate) fn with_huge_pages_from(self, _offset: usize) -> Region {
        // SAFETY: advice about part of our own mapping, which the system is free to ignore.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(self.start().add(_offset).cast(), self.bytes.saturating_sub(_offset), libc::MADV_HUGEPAGE);
        }
        self
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Zeroes whole pages by giving them back to the system.
    pub(crate) fn discard(&self, offset: usize, bytes: usize) {
        assert!(offset + bytes <= self.bytes);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
        // SAFETY: the range is inside our own mapping, and the caller has nothing alive in it.
        let mapped = unsafe {
            libc::mmap(self.start().add(offset).cast(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0)
        };
        assert!(mapped != libc::MAP_FAILED, "cannot release memory: {}", std::io::Error::last_os_error());
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and its cells die with it.
        unsafe { libc::munmap(self.start().cast(), self.bytes) };
    }
}
