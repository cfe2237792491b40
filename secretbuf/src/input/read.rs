//! Reads files and streams straight into the pool.

#![forbid(unsafe_code)]

use super::error::{InputError, InputErrorKind};
use super::text::into_text;
use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use crate::scrub::scrub;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The most bytes that a reader takes, unless the caller gives another limit: 64 MiB.
pub const READ_LIMIT: usize = 64 << 20;

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<T: Threading> SecretBuf<T> {
    /// Reads a file's exact bytes, which never pass through ordinary memory.
    ///
    /// Pipes, FIFOs and `/proc` files are read to their end.
    ///
    /// ```no_run
    /// let key = secretbuf::SecretBuf::read_file("key.bin")?;
    /// # Ok::<(), secretbuf::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or holds more than [`READ_LIMIT`] bytes. An empty file is an
    /// error too, since that is what a failed command leaves and it must not pass for a key. The
    /// message names the path.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::read_file_with_limit(path, READ_LIMIT)
    }

    /// As [`read_file`](Self::read_file), for at most `limit` bytes.
    ///
    /// # Errors
    ///
    /// As [`read_file`](Self::read_file).
    pub fn read_file_with_limit(path: impl AsRef<Path>, limit: usize) -> Result<Self, InputError> {
        read_file_as(path.as_ref(), limit, Ok)
    }

    /// Reads to the end of `reader`, with no buffer between, inside [`scrub`].
    ///
    /// Each read is large enough to bypass the buffer of a default `BufReader` and of standard
    /// input. What other readers keep in buffers of their own stays there.
    ///
    /// ```no_run
    /// let key = secretbuf::SecretBuf::read_from(std::io::stdin())?;
    /// # Ok::<(), secretbuf::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the reader fails, or yields nothing or more than [`READ_LIMIT`] bytes. What was read is
    /// wiped.
    pub fn read_from(reader: impl Read) -> Result<Self, InputError> {
        Self::read_from_with_limit(reader, READ_LIMIT)
    }

    /// As [`read_from`](Self::read_from), for at most `limit` bytes.
    ///
    /// # Errors
    ///
    /// As [`read_from`](Self::read_from).
    pub fn read_from_with_limit(mut reader: impl Read, limit: usize) -> Result<Self, InputError> {
        scrub(|| Intake::for_stream(limit)?.read_to_end(&mut reader, None))
    }
}

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<T: Threading> SecretString<T> {
    /// As [`SecretBuf::read_file`]. The text is exact, final newline and all; for a password use
    /// [`read_password_file`](Self::read_password_file).
    ///
    /// # Errors
    ///
    /// Also if the file is not UTF-8.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::read_file_with_limit(path, READ_LIMIT)
    }

    /// As [`read_file`](Self::read_file), for at most `limit` bytes.
    ///
    /// # Errors
    ///
    /// As [`read_file`](Self::read_file).
    pub fn read_file_with_limit(path: impl AsRef<Path>, limit: usize) -> Result<Self, InputError> {
        read_file_as(path.as_ref(), limit, into_text)
    }

    /// As [`SecretBuf::read_from`].
    ///
    /// # Errors
    ///
    /// Also if the bytes are not UTF-8.
    pub fn read_from(reader: impl Read) -> Result<Self, InputError> {
        Self::read_from_with_limit(reader, READ_LIMIT)
    }

    /// As [`read_from`](Self::read_from), for at most `limit` bytes.
    ///
    /// # Errors
    ///
    /// As [`read_from`](Self::read_from).
    pub fn read_from_with_limit(reader: impl Read, limit: usize) -> Result<Self, InputError> {
        into_text(SecretBuf::read_from_with_limit(reader, limit)?)
    }
}

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<const N: usize, T: Threading> SecretArray<N, T> {
    /// Enough to tell the caller how long a wrong key is, as when it was saved as hex.
    pub(super) const READ_LIMIT: usize = N.saturating_add(64 << 10);

    /// As [`SecretBuf::read_file`].
    ///
    /// # Errors
    ///
    /// Also if the file does not hold exactly `N` bytes.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self, InputError> {
        read_file_as(path.as_ref(), Self::READ_LIMIT, |bytes| {
            Ok(Self::try_from(bytes)?)
        })
    }

    /// As [`SecretBuf::read_from`]. To leave the rest of a stream unread, pass `reader.take(N)`.
    ///
    /// # Errors
    ///
    /// Also if the reader does not yield exactly `N` bytes.
    pub fn read_from(reader: impl Read) -> Result<Self, InputError> {
        Ok(SecretBuf::read_from_with_limit(reader, Self::READ_LIMIT)?.try_into()?)
    }
}

/// Reads a file and converts it, naming the path in an error from either step.
pub(super) fn read_file_as<T: Threading, S>(
    path: &Path,
    limit: usize,
    convert: impl FnOnce(SecretBuf<T>) -> Result<S, InputError>,
) -> Result<S, InputError> {
    read_file(path, limit)
        .and_then(convert)
        .map_err(|error| error.within(path.display()))
}

// The kernel does the copying, so there is nothing to scrub.
fn read_file<T: Threading>(path: &Path, limit: usize) -> Result<SecretBuf<T>, InputError> {
    /// The first read of a file of unknown size. Some in `/proc` yield only to a single read.
    const PAGE: usize = 4096;

    let mut file = File::open(path).map_err(|error| match cfg!(windows) && path.is_dir() {
        // Windows says "access is denied".
        true => io::ErrorKind::IsADirectory.into(),
        false => error,
    })?;
    let metadata = file.metadata()?;
    let size = match usize::try_from(metadata.len()) {
        _ if !metadata.is_file() => None,
        Ok(0) => None,
        Ok(size) if size <= limit => Some(size),
        _ => return Err(InputErrorKind::TooLarge { limit }.into()),
    };
    let first_room = size.map_or(PAGE, |size| size.saturating_add(1));
    Intake::new(first_room, 1, limit)?.read_to_end(&mut file, size)
}

/// A secret that is being read: the bytes so far, followed by zeroed room for more.
pub(super) struct Intake<T: Threading> {
    buffer: SecretBuf<T>,
    filled: usize,
    least_room: usize,
    limit: usize,
}

impl<T: Threading> Intake<T> {
    fn new(first_room: usize, least_room: usize, limit: usize) -> Result<Self, InputError> {
        Ok(Self {
            buffer: SecretBuf::try_zeroed(first_room)?,
            filled: 0,
            least_room,
            limit,
        })
    }

    pub(super) fn for_stream(limit: usize) -> Result<Self, InputError> {
        /// A buffered reader steps aside for a read as large as its buffer. Standard input's is the
        /// largest default one.
        const READERS_BUFFER: usize = if cfg!(windows) { 12 << 10 } else { 8 << 10 };

        Self::new(2 * READERS_BUFFER, READERS_BUFFER, limit)
    }

    /// Where the next read goes.
    pub(super) fn room(&mut self) -> Result<&mut [u8], InputError> {
        let len = self.buffer.len();
        if len - self.filled < self.least_room {
            let new_len = match 2 * len {
                doubled if doubled < self.limit => doubled,
                _ => self.limit + self.least_room,
            };
            self.buffer.try_reserve_exact(new_len - len)?;
            self.buffer.try_resize(new_len, 0)?;
        }
        Ok(&mut self.buffer.expose_secret_mut()[self.filled..])
    }

    /// Notes that `count` bytes were read into the [`room`](Self::room).
    pub(super) fn advance(&mut self, count: usize) -> Result<(), InputError> {
        if count > self.buffer.len() - self.filled {
            return Err(
                io::Error::other("the reader reported more bytes than it had room for").into(),
            );
        }
        self.filled += count;
        if self.filled > self.limit {
            return Err(InputErrorKind::TooLarge { limit: self.limit }.into());
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<SecretBuf<T>, InputError> {
        if self.filled == 0 {
            return Err(InputErrorKind::Empty.into());
        }
        // Locked memory is scarce, so a small key does not keep a large buffer.
        if self.filled < self.buffer.len() / 2 {
            return Ok(SecretBuf::try_from_slice(
                &self.buffer.expose_secret()[..self.filled],
            )?);
        }
        self.buffer.truncate(self.filled);
        Ok(self.buffer)
    }

    /// `file_size` saves the last read: a regular file that stops short of the room, at just the size
    /// that it reported, has ended.
    fn read_to_end(
        mut self,
        reader: &mut dyn Read,
        file_size: Option<usize>,
    ) -> Result<SecretBuf<T>, InputError> {
        while Some(self.filled) != file_size {
            match reader.read(self.room()?) {
                Ok(0) => break,
                Ok(count) => self.advance(count)?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        self.finish()
    }
}
