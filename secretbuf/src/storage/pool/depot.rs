//! The process-wide part of the pool: every chunk, and the policy for locking and keeping them.

#![forbid(unsafe_code)]

use super::{chunk::Chunk, class::Class, shelf::Shelf};
use crate::storage::StorageError;
use alloc::vec::Vec;
use core::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How much wiped, unused memory is kept. A fresh locked mapping costs many times a kept one.
const IDLE_LIMIT: usize = 4 << 20;

pub(super) static DEPOT: Mutex<Depot> = Mutex::new(Depot {
    shelves: [const { Shelf::new() }; Class::COUNT],
    idle: Vec::new(),
    idle_len: 0,
    refusal: None,
    locking_required: false,
});

pub(super) fn lock() -> MutexGuard<'static, Depot> {
    #[cfg(windows)]
    crate::storage::os::prepare();
    // No caller's code runs under this lock, and a drop must not panic over another's panic.
    DEPOT.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) struct Depot {
    shelves: [Shelf; Class::COUNT],
    /// Chunks with no slot in use, oldest first.
    idle: Vec<Chunk>,
    idle_len: usize,
    /// Why a chunk in use is not locked. `None` means that all of them are.
    pub(super) refusal: Option<StorageError>,
    pub(super) locking_required: bool,
}

impl Depot {
    /// Every chunk that has a slot in use.
    pub(super) fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.shelves.iter().flat_map(Shelf::chunks)
    }

    pub(super) fn shelf(&self, class: Class) -> &Shelf {
        &self.shelves[class.index()]
    }

    /// Finds a chunk with a free slot for `capacity`, locked if that is at all possible.
    ///
    /// Before it gives up on a mapping or a lock, it calls `return_spares` and frees what is idle.
    pub(super) fn chunk_with_room(
        &mut self,
        capacity: usize,
        return_spares: fn(&mut Self),
    ) -> Result<&mut Chunk, StorageError> {
        let class = Class::of(capacity);
        let shelf = &mut self.shelves[class.index()];
        let found = match shelf.find_locked_room() {
            None if !self.locking_required => shelf.find_room(),
            found => found,
        };
        let index = match found {
            Some(index) => index,
            None => self.add_chunk(capacity, return_spares)?,
        };
        Ok(self.shelves[class.index()].chunk_mut(index))
    }

    pub(super) fn give_back(&mut self, class: Class, slot: NonNull<u8>) {
        let Some(chunk) = self.shelves[class.index()].give_back(slot) else {
            return;
        };
        if chunk.locked && self.refusal.is_some() {
            // Its share of the lock limit is better spent on a live secret.
            drop(chunk);
            self.lock_all();
        } else {
            self.keep_idle(chunk);
        }
    }

    /// Tries again to lock the chunks in use, keys first, and renews `refusal`.
    pub(super) fn lock_all(&mut self) {
        if self.refusal.take().is_none() {
            return;
        }
        self.unmap_idle(|chunk| chunk.locked);
        for shelf in &mut self.shelves {
            if let Err(refusal) = shelf.chunks_mut().iter_mut().try_for_each(Chunk::lock) {
                self.refusal = Some(refusal);
            }
        }
    }

    /// Restores the locks in a forked child. Does not allocate.
    #[cfg(all(unix, not(target_family = "wasm")))]
    pub(super) fn lock_inherited(&mut self) {
        for chunk in &mut self.idle {
            chunk.locked = false;
        }
        for chunk in self.shelves.iter_mut().flat_map(Shelf::chunks_mut) {
            if chunk.locked {
                let outcome = chunk.pages.lock_inherited();
                chunk.locked = outcome.is_ok();
                self.refusal = self.refusal.or(outcome.err());
            }
        }
    }

    fn add_chunk(
        &mut self,
        capacity: usize,
        return_spares: fn(&mut Self),
    ) -> Result<usize, StorageError> {
        let out_of_memory = StorageError::OutOfMemory { bytes: capacity };
        let class = Class::of(capacity);
        let siblings = self.shelves[class.index()].chunks().len();
        let mut chunk = self
            .take_idle(class)
            .or_else(|| Chunk::map(capacity, siblings))
            .or_else(|| {
                return_spares(self);
                self.unmap_idle(|_| true);
                Chunk::map(capacity, 0)
            })
            .ok_or(out_of_memory)?;

        let outcome = chunk.lock().or_else(|_| {
            return_spares(self);
            self.unmap_idle(|chunk| chunk.locked);
            chunk.lock()
        });
        if let Err(refusal) = outcome {
            if self.locking_required {
                return Err(refusal);
            }
            self.refusal = Some(refusal);
        }
        self.shelves[class.index()]
            .insert(chunk)
            .ok_or(out_of_memory)
    }

    fn take_idle(&mut self, class: Class) -> Option<Chunk> {
        let index = self.idle.iter().rposition(|chunk| chunk.class == class)?;
        Some(self.remove_idle(index))
    }

    fn keep_idle(&mut self, chunk: Chunk) {
        if chunk.class == Class::OVERSIZE || self.idle.try_reserve(1).is_err() {
            return;
        }
        self.idle_len += chunk.pages.len();
        self.idle.push(chunk);
        while self.idle_len > IDLE_LIMIT {
            self.remove_idle(0);
        }
    }

    fn unmap_idle(&mut self, which: fn(&Chunk) -> bool) {
        while let Some(index) = self.idle.iter().rposition(which) {
            self.remove_idle(index);
        }
    }

    fn remove_idle(&mut self, index: usize) -> Chunk {
        let chunk = self.idle.remove(index);
        self.idle_len -= chunk.pages.len();
        chunk
    }
}
