//! Pages on Linux, macOS and other Unix systems.

use crate::storage::StorageError;
use core::ffi::{c_int, c_void};
use core::ptr::{self, NonNull};

pub(crate) const HAS_GUARD_PAGES: bool = true;

/// From this size, pages are aligned so that Linux can back them with huge pages.
const HUGE_PAGE: usize = 2 << 20;

pub(crate) fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions, and POSIX requires it to know the page size.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Readable and writable pages between inaccessible ones.
///
/// # Invariants
///
/// Only this value owns the mapping of `outer_len` bytes at `outer`. The `len` bytes at `start`
/// lie inside it, at least one page from either end.
pub(crate) struct Pages {
    outer: *mut c_void,
    outer_len: usize,
    start: NonNull<u8>,
    len: usize,
    excluded_from_dumps: bool,
}

// SAFETY: a mapping belongs to the process, not to a thread.
unsafe impl Send for Pages {}

impl Pages {
    /// Maps `len` zero bytes, a multiple of the page size.
    pub(crate) fn map(len: usize) -> Option<Self> {
        let page = page_size();
        let align = if len >= HUGE_PAGE { HUGE_PAGE } else { page };
        let outer_len = len.checked_add(align + page)?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
        // SAFETY: a new anonymous mapping, at an address that the kernel picks, aliases nothing.
        let outer =
            unsafe { libc::mmap(ptr::null_mut(), outer_len, libc::PROT_NONE, flags, -1, 0) };
        if outer == libc::MAP_FAILED {
            return None;
        }
        let start = outer.map_addr(|address| (address + page).next_multiple_of(align));
        let start = NonNull::new(start.cast())?;
        let mut pages = Self {
            outer,
            outer_len,
            start,
            len,
            excluded_from_dumps: false,
        };
        // SAFETY: nothing refers to the new pages.
        if !unsafe { pages.set_access(libc::PROT_READ | libc::PROT_WRITE) } {
            return None;
        }
        pages.advise();
        Some(pages)
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_excluded_from_dumps(&self) -> bool {
        self.excluded_from_dumps
    }

    /// Locks the pages in RAM until they are unmapped.
    pub(crate) fn lock(&self) -> Result<(), StorageError> {
        // The sanitizers replace `mlock` with a function that locks nothing and reports success.
        #[cfg(target_os = "linux")]
        // SAFETY: the range is ours, and locking changes no byte.
        let status = unsafe { libc::syscall(libc::SYS_mlock, self.address(), self.len) };
        #[cfg(not(target_os = "linux"))]
        // SAFETY: as above.
        let status = unsafe { libc::mlock(self.address(), self.len) };
        if status == 0 {
            return Ok(());
        }
        Err(StorageError::LockRefused {
            os_error: std::io::Error::last_os_error().raw_os_error(),
        })
    }

    /// Locks the pages in a forked child, which inherits no locks.
    pub(crate) fn lock_inherited(&self) -> Result<(), StorageError> {
        // `mlock` would give the child its own copy of every page at once.
        #[cfg(target_os = "linux")]
        // SAFETY: as in `lock`.
        if unsafe {
            libc::syscall(
                libc::SYS_mlock2,
                self.address(),
                self.len,
                libc::MLOCK_ONFAULT,
            )
        } == 0
        {
            return Ok(());
        }
        self.lock()
    }

    /// Sets the access to the usable pages, and says whether that worked.
    ///
    /// # Safety
    ///
    /// No reference needs an access that this takes away.
    pub(crate) unsafe fn set_access(&self, access: c_int) -> bool {
        // SAFETY: the range is ours; the caller answers for its users.
        unsafe { libc::mprotect(self.address(), self.len, access) == 0 }
    }

    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn advise(&mut self) {
        // SAFETY: the range is ours, and neither piece of advice changes a byte.
        let advise =
            |advice: c_int| unsafe { libc::madvise(self.address(), self.len, advice) == 0 };
        if self.len >= HUGE_PAGE {
            // A kernel without huge pages refuses, which costs only speed.
            advise(libc::MADV_HUGEPAGE);
        }
        self.excluded_from_dumps = advise(libc::MADV_DONTDUMP);
    }

    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    fn advise(&mut self) {}

    fn address(&self) -> *mut c_void {
        self.start.as_ptr().cast()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: by the invariant, the whole mapping is ours. Unmapping also unlocks it.
        unsafe { libc::munmap(self.outer, self.outer_len) };
    }
}
