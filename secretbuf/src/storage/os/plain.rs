//! Pages on platforms with no memory protection to ask for.

use crate::storage::StorageError;
use core::ptr::NonNull;
use std::alloc::{GlobalAlloc, Layout, System};

pub(crate) const HAS_GUARD_PAGES: bool = false;

pub(crate) fn page_size() -> usize {
    4096
}

/// Memory from the system allocator.
///
/// # Invariants
///
/// `start` was allocated by [`System`] with `layout`, and only this value owns it.
pub(crate) struct Pages {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: any thread may free the allocation.
unsafe impl Send for Pages {}

impl Pages {
    /// Allocates `len` zero bytes.
    pub(crate) fn map(len: usize) -> Option<Self> {
        let layout = Layout::from_size_align(len.max(1), 64).ok()?;
        // SAFETY: the layout's size is not zero.
        let start = NonNull::new(unsafe { System.alloc_zeroed(layout) })?;
        Some(Self { start, layout })
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(crate) fn len(&self) -> usize {
        self.layout.size()
    }

    pub(crate) fn is_excluded_from_dumps(&self) -> bool {
        false
    }

    pub(crate) fn lock(&self) -> Result<(), StorageError> {
        Err(StorageError::LockRefused { os_error: None })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: by the invariant.
        unsafe { System.dealloc(self.start.as_ptr(), self.layout) }
    }
}
