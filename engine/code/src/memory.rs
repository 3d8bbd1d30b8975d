//! All executable memory. It is one file mapped twice, so no address is ever both writable and executable.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use t8_runtime::Entry;

const ARENA_BYTES: usize = 2 << 30;
const SMALLEST_CHUNK: usize = 128;

struct Arena {
    writable: *mut u8,
    executable: *mut u8,
    used: usize,
    /// How much has been given pages.
    populated: usize,
    /// The offsets of free chunks, by their size.
    free: BTreeMap<usize, Vec<usize>>,
}

impl Arena {
    #[cfg(target_os = "linux")]
    fn new() -> Arena {
        // SAFETY: both mappings are new, and cover a file that nothing else has.
        let [writable, executable] = unsafe {
            let file = libc::memfd_create(c"t8-code".as_ptr(), libc::MFD_CLOEXEC);
            let sized = file >= 0 && libc::ftruncate(file, ARENA_BYTES as libc::off_t) == 0;
            let views = [libc::PROT_WRITE, libc::PROT_EXEC].map(|access| {
                libc::mmap(std::ptr::null_mut(), ARENA_BYTES, libc::PROT_READ | access, libc::MAP_SHARED, file, 0)
            });
            let mapped = sized && !views.contains(&libc::MAP_FAILED);
            assert!(mapped, "cannot map executable memory: {}", std::io::Error::last_os_error());
            libc::close(file);
            views.map(<*mut _>::cast)
        };
        Arena { writable, executable, used: 0, populated: 0, free: Default::default() }
    }

    #[cfg(not(target_os = "linux"))]
    fn new() -> Arena {
        unreachable!("no compiler is available on this host")
    }

    /// There are four sizes to each power of two.
    fn chunk_for(bytes: usize) -> usize {
        bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(SMALLEST_CHUNK))
    }

    fn take(&mut self, bytes: usize) -> usize {
        let bytes = Arena::chunk_for(bytes);
        self.free.get_mut(&bytes).and_then(Vec::pop).unwrap_or_else(|| {
            self.used += bytes;
            assert!(self.used <= ARENA_BYTES, "executable memory is used up");
            self.populate();
            self.used - bytes
        })
    }

    /// Takes pages some at a time, which costs far less than a fault for each.
    fn populate(&mut self) {
        const ALIGNMENT: usize = 16 << 10;
        if self.used > self.populated {
            let end = (self.used + (self.used / 8).min(256 << 10)).next_multiple_of(ALIGNMENT).min(ARENA_BYTES);
            // SAFETY: the range is inside the view, and keeps its contents. If this fails, the pages are faulted in.
            #[cfg(target_os = "linux")]
            unsafe {
                libc::madvise(self.writable.add(self.populated).cast(), end - self.populated, libc::MADV_POPULATE_WRITE)
            };
            self.populated = end;
        }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for view in [self.writable, self.executable] {
            // SAFETY: every piece of code holds the arena, so none is left.
            unsafe { libc::munmap(view.cast(), ARENA_BYTES) };
        }
    }
}

thread_local! {
    static ARENA: Rc<RefCell<Arena>> = Rc::new(RefCell::new(Arena::new()));
}

/// Position-independent code, installed. Dropping it lets the memory be used again.
pub struct MachineCode {
    arena: Rc<RefCell<Arena>>,
    offset: usize,
    start: *const u8,
    length: usize,
}

impl MachineCode {
    pub fn install(bytes: &[u8]) -> MachineCode {
        let arena = ARENA.with(Rc::clone);
        let offset = arena.borrow_mut().take(bytes.len());
        // SAFETY: the chunk is inside both views, large enough, and holds no live code.
        let start = unsafe {
            let views = arena.borrow();
            views.writable.add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            views.executable.add(offset)
        };
        MachineCode { arena, offset, start, length: bytes.len() }
    }

    pub fn address(&self) -> usize {
        self.start.expose_provenance()
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `install` wrote them, and they do not change.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }

    /// # Safety
    /// A function with the signature of [`Entry`] starts at `offset`, and is not called once this is dropped.
    pub unsafe fn entry(&self, offset: usize) -> Entry {
        // SAFETY: by this function's contract.
        unsafe { std::mem::transmute::<*const u8, Entry>(self.start.add(offset)) }
    }
}

impl Drop for MachineCode {
    fn drop(&mut self) {
        self.arena.borrow_mut().free.entry(Arena::chunk_for(self.length)).or_default().push(self.offset);
    }
}
