//! What every kind of text has in common: encodings and their marks.

#![forbid(unsafe_code)]

use super::error::{InputError, InputErrorKind};
use crate::generic::{SecretBuf, SecretString, Threading};
use crate::scrub::scrub_shallow;

pub(super) fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// Whether `text`, which should have been UTF-8, has UTF-16's byte order mark or its zero bytes.
pub(super) fn looks_like_utf16(text: &[u8]) -> bool {
    matches!(
        text,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, _, ..] | [_, 0, ..]
    )
}

/// Takes `bytes` as text, unchanged, or wipes them and says where they are not UTF-8.
pub(super) fn into_text<T: Threading>(bytes: SecretBuf<T>) -> Result<SecretString<T>, InputError> {
    scrub_shallow(bytes.len(), || check_utf8(bytes.expose_secret()))?;
    SecretString::from_utf8(bytes).map_err(|_| InputErrorKind::NotUtf8.into())
}

fn check_utf8(text: &[u8]) -> Result<(), InputError> {
    if looks_like_utf16(text) {
        return Err(InputErrorKind::Utf16.into());
    }
    match core::str::from_utf8(text) {
        Ok(_) => Ok(()),
        Err(error) => Err(InputError::at(
            InputErrorKind::NotUtf8,
            text,
            error.valid_up_to(),
        )),
    }
}
