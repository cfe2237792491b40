//! The chunks of one class that have slots in use.

#![forbid(unsafe_code)]

use super::chunk::Chunk;
use alloc::vec::Vec;
use core::ptr::NonNull;

/// Chunks by falling address. Slots come from the first with room, so the others can drain.
pub(super) struct Shelf {
    chunks: Vec<Chunk>,
    /// No chunk before this index has room.
    first_open: usize,
    /// No locked chunk before this index has room.
    first_locked_open: usize,
}

impl Shelf {
    pub(super) const fn new() -> Self {
        Self {
            chunks: Vec::new(),
            first_open: 0,
            first_locked_open: 0,
        }
    }

    pub(super) fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    /// The chunks, for changing whether they are locked.
    pub(super) fn chunks_mut(&mut self) -> &mut [Chunk] {
        self.first_locked_open = 0;
        &mut self.chunks
    }

    pub(super) fn chunk_mut(&mut self, index: usize) -> &mut Chunk {
        &mut self.chunks[index]
    }

    pub(super) fn find_locked_room(&mut self) -> Option<usize> {
        advance(&mut self.first_locked_open, &self.chunks, |chunk| {
            chunk.locked && chunk.has_room()
        })
    }

    pub(super) fn find_room(&mut self) -> Option<usize> {
        advance(&mut self.first_open, &self.chunks, Chunk::has_room)
    }

    /// Adds a chunk and returns its index, or `None` if the allocator has no room for the record.
    pub(super) fn insert(&mut self, chunk: Chunk) -> Option<usize> {
        self.chunks.try_reserve(1).ok()?;
        let index = self.position(chunk.address());
        self.chunks.insert(index, chunk);
        self.rewind(index);
        Some(index)
    }

    /// Whether `slot` lies in one of several chunks, with at most `few` of its slots in use.
    pub(super) fn is_draining(&self, slot: NonNull<u8>, few: usize) -> bool {
        self.chunks.len() > 1 && self.chunks[self.position(slot.addr().get())].slots_in_use() <= few
    }

    /// Returns a slot to its chunk. If none of the chunk's slots is now in use, hands it over.
    pub(super) fn give_back(&mut self, slot: NonNull<u8>) -> Option<Chunk> {
        let index = self.position(slot.addr().get());
        self.rewind(index);
        let chunk = &mut self.chunks[index];
        chunk.give_back(slot);
        (chunk.slots_in_use() == 0).then(|| self.chunks.remove(index))
    }

    /// The index of the chunk that holds `address`, or where one that starts there belongs.
    fn position(&self, address: usize) -> usize {
        self.chunks
            .partition_point(|chunk| chunk.address() > address)
    }

    fn rewind(&mut self, index: usize) {
        self.first_open = self.first_open.min(index);
        self.first_locked_open = self.first_locked_open.min(index);
    }
}

fn advance(cursor: &mut usize, chunks: &[Chunk], fits: impl Fn(&Chunk) -> bool) -> Option<usize> {
    while !fits(chunks.get(*cursor)?) {
        *cursor += 1;
    }
    Some(*cursor)
}
