//! Storage without `std`: the global allocator.

use super::{GRANULE, StorageError};
use alloc::alloc::{Layout, alloc_zeroed, dealloc};
use core::ptr::NonNull;

/// Hands out `capacity` zero bytes.
#[inline]
pub(super) fn acquire(capacity: usize) -> Result<NonNull<u8>, StorageError> {
    assert!(capacity != 0);
    let layout =
        Layout::from_size_align(capacity, GRANULE).map_err(|_| StorageError::CapacityOverflow)?;
    // SAFETY: the layout's size is not zero.
    NonNull::new(unsafe { alloc_zeroed(layout) })
        .ok_or(StorageError::OutOfMemory { bytes: capacity })
}

/// Takes wiped storage back.
///
/// # Safety
///
/// `start` came from `acquire(capacity)` and is not used again.
#[inline]
pub(super) unsafe fn release(start: NonNull<u8>, capacity: usize) {
    // SAFETY: `acquire` checked this layout and allocated `start` with it.
    unsafe {
        dealloc(
            start.as_ptr(),
            Layout::from_size_align_unchecked(capacity, GRANULE),
        )
    }
}
