//! The growable secret buffer.

use super::Threading;
use crate::storage::{self, Block, OrRaise, StorageError, registers};
use alloc::vec::Vec;
use core::marker::PhantomData;

/// Secret bytes: a `Vec<u8>` whose whole capacity is wiped before it is released or reused.
///
/// Name it as [`secretbuf::SecretBuf`](crate::SecretBuf), which stays on its thread, or as
/// [`sync::SecretBuf`](crate::sync::SecretBuf).
///
/// Methods that allocate fail as `Vec`'s do: they panic on a capacity above `isize::MAX` and abort
/// when out of memory. After `require_locking` they also panic when the OS refuses to lock. The
/// `try_` forms return an error instead. Either way the old contents stay whole.
///
/// ```
/// use secretbuf::SecretBuf;
///
/// let mut key = SecretBuf::with_capacity(32);
/// key.extend_from_slice(b"correct horse");
/// key.truncate(7); // " horse" is wiped now
/// assert_eq!(key.expose_secret(), b"correct");
/// ```
#[repr(transparent)]
pub struct SecretBuf<T: Threading> {
    block: Block,
    threading: PhantomData<T>,
}

#[cfg_attr(feature = "derive", secretbuf_derive::declare(declassifies(expose_secret, expose_secret_mut, declassify_byte, declassify_copy), retire(Consumed<No>), declassify_copy(Consumed<No>), from(Consumed<Yes>), zeroize(Kept<No>), default(), extend(Kept<No>), write_all(Kept<No>)))]
impl<T: Threading> SecretBuf<T> {
    /// An empty buffer. Does not allocate.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self::own(Block::empty())
    }

    /// An empty buffer with room for at least `capacity` bytes.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        Self::try_with_capacity(capacity).or_raise()
    }

    /// As [`with_capacity`](Self::with_capacity).
    ///
    /// # Errors
    ///
    /// If the storage cannot be had.
    #[inline]
    pub fn try_with_capacity(capacity: usize) -> Result<Self, StorageError> {
        Block::with_capacity(capacity).map(Self::own)
    }

    /// `len` zero bytes, to be filled through [`expose_secret_mut`](Self::expose_secret_mut).
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn zeroed(len: usize) -> Self {
        Self::try_zeroed(len).or_raise()
    }

    /// As [`zeroed`](Self::zeroed).
    ///
    /// # Errors
    ///
    /// If the storage cannot be had.
    #[inline]
    pub fn try_zeroed(len: usize) -> Result<Self, StorageError> {
        Block::zeroed(len).map(Self::own)
    }

    /// As `From<&[u8]>`: a copy of `bytes`, which stay as they are.
    ///
    /// # Errors
    ///
    /// If the storage cannot be had.
    #[inline]
    pub fn try_from_slice(bytes: &[u8]) -> Result<Self, StorageError> {
        Block::copy_of(bytes).map(Self::own)
    }

    /// The number of bytes. Lengths are not treated as secret.
    #[inline]
    #[must_use]
    pub const fn len(&self) -> usize {
        self.block.len()
    }

    /// Whether there are no bytes.
    #[inline]
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many bytes fit without moving. All of them are wiped on release.
    #[inline]
    #[must_use]
    pub const fn capacity(&self) -> usize {
        self.block.capacity()
    }

    /// Appends one byte.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, byte: u8) {
        self.block.append_zeros(1).or_raise()[0] = byte;
    }

    /// Appends a copy of `bytes`.
    #[inline]
    #[track_caller]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.try_extend_from_slice(bytes).or_raise();
    }

    /// As [`extend_from_slice`](Self::extend_from_slice).
    ///
    /// # Errors
    ///
    /// If the storage cannot be had.
    #[inline]
    pub fn try_extend_from_slice(&mut self, bytes: &[u8]) -> Result<(), StorageError> {
        storage::copy(self.block.append_zeros(bytes.len())?, bytes);
        Ok(())
    }

    /// Moves all bytes of `other` to the end of this buffer, leaving `other` empty and wiped.
    #[inline]
    #[track_caller]
    pub fn append(&mut self, other: &mut Self) {
        self.extend_from_slice(other.block.bytes());
        other.clear();
    }

    /// Inserts `byte` at `index`.
    ///
    /// # Panics
    ///
    /// If `index > len`.
    #[track_caller]
    pub fn insert(&mut self, index: usize, byte: u8) {
        let len = self.len();
        assert!(
            index <= len,
            "insertion index (is {index}) should be <= len (is {len})"
        );
        self.push(0);
        self.block.shift_up(index);
        self.block.bytes_mut()[index] = byte;
    }

    /// Grows to `new_len` with copies of `byte`, or shrinks as [`truncate`](Self::truncate) does.
    #[inline]
    #[track_caller]
    pub fn resize(&mut self, new_len: usize, byte: u8) {
        self.try_resize(new_len, byte).or_raise();
    }

    /// As [`resize`](Self::resize).
    ///
    /// # Errors
    ///
    /// If the storage cannot be had.
    #[inline]
    pub fn try_resize(&mut self, new_len: usize, byte: u8) -> Result<(), StorageError> {
        match new_len.checked_sub(self.len()) {
            Some(additional) => {
                let added = self.block.append_zeros(additional)?;
                if byte != 0 {
                    added.fill(byte);
                }
            }
            None => self.truncate(new_len),
        }
        Ok(())
    }

    /// Keeps the first `len` bytes and wipes the rest at once.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.block.truncate(len);
    }

    /// Wipes and removes all bytes, keeping the capacity.
    #[inline]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// Makes room for at least `additional` more bytes. Old storage is wiped.
    #[inline]
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        self.try_reserve(additional).or_raise();
    }

    /// As [`reserve`](Self::reserve), without room for later growth.
    #[track_caller]
    pub fn reserve_exact(&mut self, additional: usize) {
        self.try_reserve_exact(additional).or_raise();
    }

    /// As [`reserve`](Self::reserve).
    ///
    /// # Errors
    ///
    /// If the storage cannot be had.
    #[inline]
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), StorageError> {
        self.block.reserve(additional)
    }

    /// As [`reserve_exact`](Self::reserve_exact).
    ///
    /// # Errors
    ///
    /// If the storage cannot be had.
    pub fn try_reserve_exact(&mut self, additional: usize) -> Result<(), StorageError> {
        self.block.reserve_exact(additional)
    }

    /// Moves the bytes to the least storage that holds them, and wipes the old.
    ///
    /// If that storage cannot be had, they stay where they are.
    pub fn shrink_to_fit(&mut self) {
        _ = self.block.shrink_to_fit();
    }

    /// Moves the bytes from `at` on into a new buffer, and wipes them here.
    ///
    /// # Panics
    ///
    /// If `at > len`.
    #[inline]
    #[must_use = "use `truncate` to wipe the tail"]
    #[track_caller]
    pub fn split_off(&mut self, at: usize) -> Self {
        let len = self.len();
        assert!(
            at <= len,
            "`at` split index (is {at}) should be <= len (is {len})"
        );
        let tail = Self::try_from_slice(&self.block.bytes()[at..]).or_raise();
        self.truncate(at);
        tail
    }

    /// Overwrites all bytes with those of `source`.
    ///
    /// # Panics
    ///
    /// If the lengths differ.
    #[inline]
    #[track_caller]
    pub fn copy_from_slice(&mut self, source: &[u8]) {
        storage::copy(self.block.bytes_mut(), source);
    }

    /// Lends the bytes. Copies that the caller makes are the caller's to wipe.
    #[inline]
    #[must_use]
    pub fn expose_secret(&self) -> &[u8] {
        self.block.bytes()
    }

    /// Lends the bytes for writing.
    #[inline]
    #[must_use]
    pub fn expose_secret_mut(&mut self) -> &mut [u8] {
        self.block.bytes_mut()
    }

    /// One byte, as an ordinary value.
    ///
    /// # Panics
    ///
    /// If `index >= len`.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn declassify_byte(&self, index: usize) -> u8 {
        self.block.bytes()[index]
    }

    /// Copies the bytes to ordinary memory, which nothing will wipe, then wipes the buffer.
    #[must_use]
    pub fn declassify_copy(self) -> Vec<u8> {
        let bytes = self.block.bytes().to_vec();
        registers::clear();
        bytes
    }

    /// A second secret with the same bytes, in storage of its own.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn duplicate_secret(&self) -> Self {
        Self::try_from_slice(self.block.bytes()).or_raise()
    }

    /// Wipes and releases the secret now. It is `drop`, under a name that a reviewer can search for.
    #[inline]
    pub fn retire(self) {}

    /// Wipes and releases the storage behind a reference.
    ///
    /// # Safety
    ///
    /// Afterwards the value is only dropped: it must never pass for the real secret.
    #[inline]
    pub(crate) unsafe fn release_in_place(&mut self) {
        self.block = Block::empty();
    }

    #[inline]
    pub(super) fn rebind<U: Threading>(self) -> SecretBuf<U> {
        SecretBuf::own(self.block)
    }

    #[inline]
    const fn own(block: Block) -> Self {
        Self {
            block,
            threading: PhantomData,
        }
    }
}
