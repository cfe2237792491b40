//! Secret text.

use super::{SecretBuf, Threading};
use crate::storage::{OrRaise, StorageError, registers};
use alloc::string::String;
use core::str::{self, FromStr, Utf8Error};
use zeroize::{Zeroize, ZeroizeOnDrop};

/// Secret UTF-8 text, such as a password: a `String` over a [`SecretBuf`].
///
/// Name it as [`secretbuf::SecretString`](crate::SecretString), which stays on its thread, or as
/// [`sync::SecretString`](crate::sync::SecretString).
///
/// ```
/// use secretbuf::SecretString;
///
/// let password = SecretString::from(String::from("hunter2")); // the `String` is wiped
/// assert!(password == *"hunter2");
/// ```
#[repr(transparent)]
pub struct SecretString<T: Threading> {
    /// Always valid UTF-8.
    buffer: SecretBuf<T>,
}

#[cfg_attr(feature = "derive", secretbuf_derive::declare(declassifies(expose_secret, expose_secret_mut, declassify_copy), retire(Consumed<No>), declassify_copy(Consumed<No>), from(Consumed<Yes>), zeroize(Kept<No>), into_buf(Forwarded), try_from(Consumed<Yes>), default(), from_str()))]
impl<T: Threading> SecretString<T> {
    /// Empty text. Does not allocate.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self {
            buffer: SecretBuf::new(),
        }
    }

    /// Empty text with room for at least `capacity` bytes.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            buffer: SecretBuf::with_capacity(capacity),
        }
    }

    /// Takes over a buffer, with no copy.
    ///
    /// # Errors
    ///
    /// If the bytes are not UTF-8. They are wiped, and the error holds only a position.
    pub fn from_utf8(buffer: SecretBuf<T>) -> Result<Self, Utf8Error> {
        let checked = str::from_utf8(buffer.expose_secret()).map(drop);
        registers::clear();
        checked.map(|()| Self { buffer })
    }

    /// The same bytes as a buffer, with no copy.
    #[inline]
    #[must_use]
    pub fn into_buf(self) -> SecretBuf<T> {
        self.buffer
    }

    /// Lends the text to code that takes a buffer.
    #[inline]
    #[must_use]
    pub const fn as_buf(&self) -> &SecretBuf<T> {
        &self.buffer
    }

    /// The length in bytes.
    #[inline]
    #[must_use]
    pub const fn len(&self) -> usize {
        self.buffer.len()
    }

    /// Whether the text is empty.
    #[inline]
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.buffer.is_empty()
    }

    /// How many bytes fit without moving.
    #[inline]
    #[must_use]
    pub const fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    /// Appends one character.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, character: char) {
        if character.is_ascii() {
            return self.buffer.push(character as u8);
        }
        let start = self.len();
        self.buffer.resize(start + character.len_utf8(), 0);
        character.encode_utf8(&mut self.buffer.expose_secret_mut()[start..]);
    }

    /// Appends a copy of `text`.
    #[inline]
    #[track_caller]
    pub fn push_str(&mut self, text: &str) {
        self.buffer.extend_from_slice(text.as_bytes());
    }

    /// Keeps the first `len` bytes and wipes the rest at once.
    ///
    /// # Panics
    ///
    /// If that would cut a character in two.
    #[inline]
    #[track_caller]
    pub fn truncate(&mut self, len: usize) {
        let whole = len > self.len() || self.expose_secret().is_char_boundary(len);
        assert!(whole, "the new length is not on a character boundary");
        self.buffer.truncate(len);
    }

    /// Wipes and removes all text, keeping the capacity.
    #[inline]
    pub fn clear(&mut self) {
        self.buffer.clear();
    }

    /// Lends the text. Copies that the caller makes are the caller's to wipe.
    #[inline]
    #[must_use]
    pub fn expose_secret(&self) -> &str {
        // SAFETY: the buffer is always valid UTF-8.
        unsafe { str::from_utf8_unchecked(self.buffer.expose_secret()) }
    }

    /// Lends the text for changes in place.
    #[inline]
    #[must_use]
    pub fn expose_secret_mut(&mut self) -> &mut str {
        // SAFETY: the buffer is valid UTF-8, and `&mut str` keeps it so.
        unsafe { str::from_utf8_unchecked_mut(self.buffer.expose_secret_mut()) }
    }

    /// Copies the text to ordinary memory, which nothing will wipe, then wipes the secret.
    #[must_use]
    pub fn declassify_copy(self) -> String {
        // SAFETY: the buffer is always valid UTF-8.
        unsafe { String::from_utf8_unchecked(self.buffer.declassify_copy()) }
    }

    /// A second secret with the same text, in storage of its own.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn duplicate_secret(&self) -> Self {
        Self {
            buffer: self.buffer.duplicate_secret(),
        }
    }

    /// Wipes and releases the secret now.
    #[inline]
    pub fn retire(self) {}

    /// # Safety
    ///
    /// As for [`SecretBuf::release_in_place`].
    #[inline]
    pub(crate) unsafe fn release_in_place(&mut self) {
        // SAFETY: the caller's promise.
        unsafe { self.buffer.release_in_place() }
    }

    #[inline]
    pub(super) fn rebind<U: Threading>(self) -> SecretString<U> {
        SecretString {
            buffer: self.buffer.rebind(),
        }
    }
}

impl<T: Threading> Default for SecretString<T> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

/// Copies the text. The source is the caller's to wipe.
impl<T: Threading> From<&str> for SecretString<T> {
    #[inline]
    #[track_caller]
    fn from(text: &str) -> Self {
        text.parse().or_raise()
    }
}

/// Copies the text, then wipes the string's whole capacity.
impl<T: Threading> From<String> for SecretString<T> {
    #[inline]
    #[track_caller]
    fn from(text: String) -> Self {
        Self {
            buffer: text.into_bytes().into(),
        }
    }
}

/// Copies the text as it is. Fails only when the storage cannot be had.
impl<T: Threading> FromStr for SecretString<T> {
    type Err = StorageError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, StorageError> {
        SecretBuf::try_from_slice(text.as_bytes()).map(|buffer| Self { buffer })
    }
}

impl<T: Threading> TryFrom<SecretBuf<T>> for SecretString<T> {
    type Error = Utf8Error;

    #[inline]
    fn try_from(buffer: SecretBuf<T>) -> Result<Self, Utf8Error> {
        Self::from_utf8(buffer)
    }
}

impl<T: Threading> From<SecretString<T>> for SecretBuf<T> {
    #[inline]
    fn from(text: SecretString<T>) -> Self {
        text.into_buf()
    }
}

/// Takes time that depends only on the lengths.
impl<T: Threading, U: Threading> PartialEq<SecretString<U>> for SecretString<T> {
    #[inline]
    fn eq(&self, other: &SecretString<U>) -> bool {
        self.buffer == other.buffer
    }
}

/// Checks a candidate in time that depends only on the lengths.
impl<T: Threading> PartialEq<str> for SecretString<T> {
    #[inline]
    fn eq(&self, candidate: &str) -> bool {
        self.buffer == *candidate.as_bytes()
    }
}

impl<T: Threading> Eq for SecretString<T> {}

/// Wipes the text and leaves it empty, as for `String`.
impl<T: Threading> Zeroize for SecretString<T> {
    #[inline]
    fn zeroize(&mut self) {
        self.clear();
    }
}

impl<T: Threading> ZeroizeOnDrop for SecretString<T> {}
