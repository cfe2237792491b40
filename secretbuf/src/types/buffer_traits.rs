//! The standard traits that [`SecretBuf`] has.

#![forbid(unsafe_code)]

use super::{SecretBuf, Threading};
use crate::storage::{self, OrRaise, registers};
use alloc::vec::Vec;
use zeroize::{Zeroize, ZeroizeOnDrop};

impl<T: Threading> Default for SecretBuf<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

/// Copies the bytes. The source is the caller's to wipe.
impl<T: Threading> From<&[u8]> for SecretBuf<T> {
    #[inline]
    #[track_caller]
    fn from(bytes: &[u8]) -> Self {
        Self::try_from_slice(bytes).or_raise()
    }
}

/// Copies the bytes, then wipes the vector's whole capacity.
impl<T: Threading> From<Vec<u8>> for SecretBuf<T> {
    #[inline]
    #[track_caller]
    fn from(bytes: Vec<u8>) -> Self {
        let copied = Self::try_from_slice(&bytes);
        storage::wipe_vec(bytes);
        copied.or_raise()
    }
}

/// Copies the bytes, then wipes the array.
impl<const N: usize, T: Threading> From<&mut [u8; N]> for SecretBuf<T> {
    #[inline]
    #[track_caller]
    fn from(bytes: &mut [u8; N]) -> Self {
        let secret = Self::from(bytes.as_slice());
        storage::wipe(bytes);
        secret
    }
}

/// If the iterator panics, what it gave is wiped and the buffer is as it was.
impl<T: Threading> Extend<u8> for SecretBuf<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        let mut bytes = bytes.into_iter();
        let mut undo = Undo {
            keep: self.len(),
            buffer: self,
        };
        let buffer = &mut *undo.buffer;
        loop {
            let start = buffer.len();
            let promised = bytes.size_hint().0.min(trusted_hint(start));
            if promised == 0 {
                bytes.for_each(|byte| buffer.push(byte));
                break;
            }
            buffer.resize(start + promised, 0);
            let filled = fill(&mut buffer.expose_secret_mut()[start..], &mut bytes);
            if filled < promised {
                buffer.truncate(start + filled);
                break;
            }
        }
        undo.keep = undo.buffer.len();
    }
}

/// How far a size hint is believed, so that a false one cannot use up the lock limit.
#[inline]
fn trusted_hint(len_so_far: usize) -> usize {
    len_so_far.saturating_mul(16).max(256 << 10)
}

/// Returns how many places it filled. With no growth in it, the loop can be vectorized.
#[inline]
fn fill(room: &mut [u8], bytes: &mut impl Iterator<Item = u8>) -> usize {
    for (index, place) in room.iter_mut().enumerate() {
        let Some(byte) = bytes.next() else {
            return index;
        };
        *place = byte;
    }
    room.len()
}

impl<'a, T: Threading> Extend<&'a u8> for SecretBuf<T> {
    #[inline]
    fn extend<I: IntoIterator<Item = &'a u8>>(&mut self, bytes: I) {
        self.extend(bytes.into_iter().copied());
    }
}

impl<T: Threading> FromIterator<u8> for SecretBuf<T> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = u8>>(bytes: I) -> Self {
        let bytes = bytes.into_iter();
        let mut buffer = Self::with_capacity(bytes.size_hint().0.min(trusted_hint(0)));
        buffer.extend(bytes);
        buffer
    }
}

/// Cuts a buffer back to `keep` bytes on every way out of `extend`.
struct Undo<'a, T: Threading> {
    buffer: &'a mut SecretBuf<T>,
    keep: usize,
}

impl<T: Threading> Drop for Undo<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.buffer.truncate(self.keep);
        registers::clear();
    }
}

#[cfg(feature = "std")]
impl<T: Threading> std::io::Write for SecretBuf<T> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        Ok(self.try_extend_from_slice(bytes)?)
    }

    #[inline]
    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// Takes time that depends only on the lengths.
impl<T: Threading, U: Threading> PartialEq<SecretBuf<U>> for SecretBuf<T> {
    #[inline]
    fn eq(&self, other: &SecretBuf<U>) -> bool {
        *self == *other.expose_secret()
    }
}

/// Checks a candidate in time that depends only on the lengths.
impl<T: Threading> PartialEq<[u8]> for SecretBuf<T> {
    #[inline]
    fn eq(&self, candidate: &[u8]) -> bool {
        storage::equal(self.expose_secret(), candidate)
    }
}

impl<T: Threading> Eq for SecretBuf<T> {}

/// Wipes the bytes and leaves the buffer empty, as for `Vec`.
impl<T: Threading> Zeroize for SecretBuf<T> {
    #[inline]
    fn zeroize(&mut self) {
        self.clear();
    }
}

impl<T: Threading> ZeroizeOnDrop for SecretBuf<T> {}
