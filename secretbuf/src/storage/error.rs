//! Why storage could not be had.

#![forbid(unsafe_code)]

use core::{alloc::Layout, fmt};

/// A failure to get storage for a secret. It holds sizes and OS error codes, never a secret byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StorageError {
    /// The capacity would exceed `isize::MAX` bytes.
    CapacityOverflow,
    /// The OS or the allocator refused the memory.
    OutOfMemory {
        /// The capacity that was asked for.
        bytes: usize,
    },
    /// Locking is required, and the OS refused to lock the memory in RAM.
    LockRefused {
        /// The OS's error code; `None` on a platform that cannot lock at all.
        os_error: Option<i32>,
    },
}

impl fmt::Display for StorageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CapacityOverflow => f.write_str("capacity overflow"),
            Self::OutOfMemory { bytes } => write!(f, "no memory for a secret of {bytes} bytes"),
            Self::LockRefused { os_error: None } => {
                f.write_str("locking is required, but this platform cannot lock memory")
            }
            Self::LockRefused {
                os_error: Some(code),
            } => write!(
                f,
                "locking is required, but the OS refused to lock secret memory (os error {code}); \
                 raise the locked-memory limit (`ulimit -l` on Unix)"
            ),
        }
    }
}

impl core::error::Error for StorageError {}

#[cfg(feature = "std")]
impl From<StorageError> for std::io::Error {
    fn from(error: StorageError) -> Self {
        Self::new(std::io::ErrorKind::OutOfMemory, error)
    }
}

/// Turns a [`StorageError`] into what `Vec` does: an abort when out of memory, else a panic.
pub(crate) trait OrRaise<T> {
    fn or_raise(self) -> T;
}

impl<T> OrRaise<T> for Result<T, StorageError> {
    #[inline(always)]
    #[track_caller]
    fn or_raise(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => raise(error),
        }
    }
}

#[cold]
#[track_caller]
fn raise(error: StorageError) -> ! {
    if let StorageError::OutOfMemory { bytes } = error {
        if let Ok(layout) = Layout::array::<u8>(bytes) {
            alloc::alloc::handle_alloc_error(layout);
        }
    }
    panic!("{error}")
}
