//! Separates the digits of hex and base64 from the layout around them.
//!
//! Branches here depend on where the layout is, never on which digit stands between. Only the search
//! for what to blame, after a text has been refused, looks at digits one by one.

#![forbid(unsafe_code)]

use super::error::{InputError, InputErrorKind};
use super::text::{looks_like_utf16, without_byte_order_mark};
use crate::generic::{SecretBuf, Threading};
use core::hint::black_box;
use core::ops::Range;

/// A text, and the part of it that holds the digits.
pub(super) struct Text<'a> {
    whole: &'a [u8],
    body: Range<usize>,
}

impl<'a> Text<'a> {
    /// Leaves out a byte order mark and the white space at both ends.
    #[inline]
    pub(super) fn trimmed(text: &'a [u8]) -> Self {
        let whole = without_byte_order_mark(text);
        let rest = whole.trim_ascii_start();
        let start = whole.len() - rest.len();
        Self {
            whole,
            body: start..start + rest.trim_ascii_end().len(),
        }
    }

    #[inline]
    pub(super) fn body(&self) -> &'a [u8] {
        &self.whole[self.body.clone()]
    }

    #[cfg(feature = "hex")]
    #[inline]
    pub(super) fn skip(&mut self, count: usize) {
        self.body.start += count;
    }

    /// A fault at byte `offset` of the body.
    pub(super) fn fault(&self, kind: InputErrorKind, offset: usize) -> InputError {
        InputError::at(kind, self.whole, self.body.start + offset)
    }

    /// Blames the encoding, or the first byte that is neither white space nor `allowed`.
    pub(super) fn find_stray(
        &self,
        kind: InputErrorKind,
        allowed: fn(u8) -> bool,
    ) -> Option<InputError> {
        if looks_like_utf16(self.whole) {
            return Some(InputErrorKind::Utf16.into());
        }
        let offset = self
            .body()
            .iter()
            .position(|byte| !byte.is_ascii_whitespace() && !allowed(*byte))?;
        Some(self.fault(kind, offset))
    }

    /// Copies the body without its gaps: the runs of white space and `separator`.
    ///
    /// `may_skip` judges each gap, given the number of digits before it. One that it refuses is a
    /// fault of the given `kind`.
    pub(super) fn gather<T: Threading>(
        &self,
        separator: u8,
        kind: InputErrorKind,
        may_skip: impl Fn(&[u8], usize) -> bool,
    ) -> Result<SecretBuf<T>, InputError> {
        let body = self.body();
        let mut digits = SecretBuf::try_zeroed(body.len())?;
        let room = digits.expose_secret_mut();
        let (mut offset, mut count) = (0, 0);
        while offset < body.len() {
            let run = leading_digits(&body[offset..], separator);
            room[count..count + run].copy_from_slice(&body[offset..offset + run]);
            (offset, count) = (offset + run, count + run);

            let rest = &body[offset..];
            let gap = &rest[..rest
                .iter()
                .take_while(|byte| black_box(is_layout(**byte, separator)))
                .count()];
            let is_plain = gap
                .iter()
                .all(|byte| byte.is_ascii_whitespace() || *byte == separator);
            if !(gap.is_empty() || is_plain && may_skip(gap, count)) {
                return Err(self.fault(kind, offset));
            }
            offset += gap.len();
        }
        digits.truncate(count);
        Ok(digits)
    }
}

pub(super) fn has_line_break(gap: &[u8]) -> bool {
    gap.iter().any(|byte| matches!(byte, b'\n' | b'\r'))
}

/// Callers branch on this only through `black_box`, or the compiler could split the digits' range.
#[inline]
fn is_layout(byte: u8, separator: u8) -> bool {
    (byte <= b' ') | (byte == separator)
}

/// How many bytes come before the first of layout.
fn leading_digits(text: &[u8], separator: u8) -> usize {
    const STRIDE: usize = 16;

    let has_layout = |bytes: &[u8]| {
        black_box(
            bytes
                .iter()
                .fold(false, |any, byte| any | is_layout(*byte, separator)),
        )
    };
    let strides = text
        .chunks_exact(STRIDE)
        .take_while(|stride| !has_layout(stride))
        .count();
    let rest = &text[strides * STRIDE..];
    strides * STRIDE
        + rest
            .chunks_exact(1)
            .take_while(|byte| !has_layout(byte))
            .count()
}
