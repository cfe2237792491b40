//! Moves secrets out of the environment.

use super::error::{InputError, InputErrorKind};
use super::os;
use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use crate::scrub::scrub;
use std::ffi::OsStr;

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<T: Threading> SecretBuf<T> {
    /// As [`from_env`](Self::from_env), then erases the value from the process's environment block
    /// and removes the variable. [`std::env::remove_var`] alone leaves the bytes where they were.
    ///
    /// A value that is refused is erased too, unless there was no storage for it. The parent process
    /// keeps its own copy, and so on Windows does the C runtime.
    ///
    /// ```no_run
    /// // SAFETY: this is the start of `main`, so there is no other thread.
    /// let token = unsafe { secretbuf::SecretBuf::take_env("API_TOKEN") }?;
    /// # Ok::<(), secretbuf::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`from_env`](Self::from_env).
    ///
    /// # Safety
    ///
    /// As for [`std::env::remove_var`], no other thread may use the environment meanwhile; call it
    /// before starting any. The value must not have been put there by C's `putenv` from memory that
    /// is read-only or borrowed.
    pub unsafe fn take_env(name: impl AsRef<OsStr>) -> Result<Self, InputError> {
        let name = name.as_ref();
        // SAFETY: the caller's promise.
        unsafe { erase_after(Self::from_env(name), name) }
    }
}

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<T: Threading> SecretString<T> {
    /// As [`SecretBuf::take_env`].
    ///
    /// # Errors
    ///
    /// As [`from_env`](Self::from_env).
    ///
    /// # Safety
    ///
    /// As for [`SecretBuf::take_env`].
    pub unsafe fn take_env(name: impl AsRef<OsStr>) -> Result<Self, InputError> {
        let name = name.as_ref();
        // SAFETY: the caller's promise.
        unsafe { erase_after(Self::from_env(name), name) }
    }
}

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<const N: usize, T: Threading> SecretArray<N, T> {
    /// As [`SecretBuf::take_env`].
    ///
    /// # Errors
    ///
    /// As [`from_env`](Self::from_env).
    ///
    /// # Safety
    ///
    /// As for [`SecretBuf::take_env`].
    pub unsafe fn take_env(name: impl AsRef<OsStr>) -> Result<Self, InputError> {
        let name = name.as_ref();
        // SAFETY: the caller's promise.
        unsafe { erase_after(Self::from_env(name), name) }
    }
}

/// # Safety
///
/// As for [`SecretBuf::take_env`].
unsafe fn erase_after<S>(read: Result<S, InputError>, name: &OsStr) -> Result<S, InputError> {
    let failure = read.as_ref().err().map(InputError::kind);
    if !matches!(
        failure,
        Some(InputErrorKind::Unset | InputErrorKind::Storage)
    ) {
        // SAFETY: the caller's promise. Finding the value's end loads it into registers.
        scrub(|| unsafe { os::erase_variable(name) });
    }
    read
}
