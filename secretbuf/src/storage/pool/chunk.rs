//! One mapping, cut into slots of one size.

use super::{class::Class, sanitizer};
use crate::storage::{GRANULE, StorageError, os};
use alloc::vec::Vec;
use core::ptr::NonNull;

/// Slots up to this size share a chunk; a larger one has its mapping to itself.
const SHARED_LIMIT: usize = 16 << 10;
const MAX_SHARED_LEN: usize = 64 << 10;

/// Pages, and the record of which of their slots are free.
///
/// The record is kept apart from the slots, so a free slot is zero to its last byte.
pub(super) struct Chunk {
    pub(super) pages: os::Pages,
    pub(super) class: Class,
    pub(super) locked: bool,
    slot_count: usize,
    /// Offsets in granules.
    free: Vec<u16>,
}

impl Chunk {
    /// Maps the next chunk for a class that already has `siblings`.
    ///
    /// Chunks start at one page and double, so that a few keys use little of the lock limit.
    pub(super) fn map(capacity: usize, siblings: usize) -> Option<Self> {
        let class = Class::of(capacity);
        let slot_len = if class == Class::OVERSIZE {
            capacity
        } else {
            class.slot_len()
        };
        let page = os::page_size();
        let least_len = slot_len.checked_next_multiple_of(page)?;
        let (len, slot_count) = if slot_len <= SHARED_LIMIT {
            let len = (least_len << siblings.min(4))
                .min(MAX_SHARED_LEN)
                .next_multiple_of(page);
            (len, len / slot_len)
        } else {
            (least_len, 1)
        };

        let mut free = Vec::new();
        free.try_reserve_exact(slot_count).ok()?;
        for slot in (0..slot_count).rev() {
            free.push(u16::try_from(slot * slot_len / GRANULE).ok()?);
        }
        let pages = os::Pages::map(len)?;
        sanitizer::mark_free(pages.start(), len);
        Some(Self {
            pages,
            class,
            locked: false,
            slot_count,
            free,
        })
    }

    pub(super) fn address(&self) -> usize {
        self.pages.start().addr().get()
    }

    pub(super) fn has_room(&self) -> bool {
        !self.free.is_empty()
    }

    pub(super) fn slots_in_use(&self) -> usize {
        self.slot_count - self.free.len()
    }

    pub(super) fn lock(&mut self) -> Result<(), StorageError> {
        if !self.locked {
            self.pages.lock()?;
            self.locked = true;
        }
        Ok(())
    }

    pub(super) fn take(&mut self) -> Option<NonNull<u8>> {
        let offset = usize::from(self.free.pop()?) * GRANULE;
        // SAFETY: `free` holds only offsets of slots inside the pages.
        Some(unsafe { self.pages.start().add(offset) })
    }

    /// Takes back a slot that `take` gave. Never allocates: `free` has room for every slot.
    pub(super) fn give_back(&mut self, slot: NonNull<u8>) {
        self.free
            .push(((slot.addr().get() - self.address()) / GRANULE) as u16);
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        sanitizer::mark_used(self.pages.start(), self.pages.len());
    }
}
