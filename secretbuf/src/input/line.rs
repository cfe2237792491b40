//! Reads passwords that stand on a line of their own.

#![forbid(unsafe_code)]

use super::error::{InputError, InputErrorKind};
use super::read::read_file_as;
use super::text::{into_text, looks_like_utf16, without_byte_order_mark};
use crate::generic::{SecretBuf, SecretString, Threading};
use crate::scrub::scrub;
use std::io::{self, Read};
use std::path::Path;

/// The most bytes in a line. Lines are read a byte at a time, so endless input must stop early.
pub(super) const LINE_LIMIT: usize = 64 << 10;

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<T: Threading> SecretString<T> {
    /// Reads a file that holds one password or token, without its line end or byte order mark.
    ///
    /// Every other character, a space at either end included, is part of the password.
    ///
    /// ```no_run
    /// let password = secretbuf::SecretString::read_password_file("/run/secrets/db_password")?;
    /// # Ok::<(), secretbuf::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is empty, is not UTF-8, has a second line that is not empty, or
    /// holds more than 64 KiB. The message names the path.
    pub fn read_password_file(path: impl AsRef<Path>) -> Result<Self, InputError> {
        read_file_as(path.as_ref(), LINE_LIMIT, |file: SecretBuf<T>| {
            scrub(|| only_line(file.expose_secret()))
        })
    }

    /// Reads one line from `reader`, without its line end or byte order mark, and not a byte more.
    ///
    /// Give it an unbuffered reader: a `BufReader` would keep a copy of the line.
    ///
    /// # Errors
    ///
    /// If the reader fails or is at its end, or the line is empty, not UTF-8 or longer than 64 KiB.
    pub fn read_line_from(mut reader: impl Read) -> Result<Self, InputError> {
        scrub(|| only_line(read_through_newline::<T>(&mut reader)?.expose_secret()))
    }
}

fn read_through_newline<T: Threading>(reader: &mut dyn Read) -> Result<SecretBuf<T>, InputError> {
    let mut line = SecretBuf::try_with_capacity(64)?;
    let mut byte = [0];
    while byte != *b"\n" {
        match reader.read(&mut byte) {
            Ok(0) if line.is_empty() => return Err(InputErrorKind::EndOfInput.into()),
            Ok(0) => break,
            Ok(_) if line.len() == LINE_LIMIT => {
                return Err(InputErrorKind::TooLarge { limit: LINE_LIMIT }.into());
            }
            Ok(_) => line.try_extend_from_slice(&byte)?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => byte = [0],
            Err(error) => return Err(error.into()),
        }
    }
    Ok(line)
}

/// The one line of `text`, which only line ends may follow.
pub(super) fn only_line<T: Threading>(text: &[u8]) -> Result<SecretString<T>, InputError> {
    if looks_like_utf16(text) || text.contains(&0) {
        return Err(InputErrorKind::Utf16.into());
    }
    let text = without_byte_order_mark(text);
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let (line, rest) = text.split_at(text.iter().position(is_line_end).unwrap_or(text.len()));
    if let Some(offset) = rest.iter().position(|byte| !is_line_end(byte)) {
        return Err(InputError::at(
            InputErrorKind::SeveralLines,
            text,
            line.len() + offset,
        ));
    }
    if line.is_empty() {
        return Err(InputErrorKind::Empty.into());
    }
    into_text(SecretBuf::try_from_slice(line)?)
}
