//! Standard input, the environment and the terminal on Unix.

mod signals;
mod terminal;

pub(in crate::input) use terminal::Terminal;

use crate::storage;
use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io::{self, BufRead, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;

/// Standard input: whatever `std` has already buffered, then the descriptor itself.
pub(in crate::input) fn unbuffered_stdin() -> io::Result<impl Read> {
    let mut stdin = io::stdin().lock();
    let descriptor = File::from(stdin.as_fd().try_clone_to_owned()?);
    // An earlier `read_line` may have taken our line too, and skipping it would make a later one the
    // secret. `std` shows its buffer only after refilling an empty one, so it is shown an empty file.
    replace_stdin(&File::open("/dev/null")?)?;
    let buffered = stdin.fill_buf().map(<[u8]>::len);
    replace_stdin(&descriptor)?;
    Ok(stdin.take(buffered? as u64).chain(descriptor))
}

fn replace_stdin(file: &File) -> io::Result<()> {
    // SAFETY: `file` is open, and descriptor 0 stays open throughout, as its owner `std` requires.
    retry(|| unsafe { libc::dup2(file.as_raw_fd(), libc::STDIN_FILENO) })
}

/// Zeroes the variable's value where it lies, then removes the variable.
///
/// # Safety
///
/// As for `take_env`.
pub(in crate::input) unsafe fn erase_variable(name: &OsStr) {
    let Ok(c_name) = CString::new(name.as_bytes()) else {
        return;
    };
    // SAFETY: the caller promises that nothing else uses the environment, and that the value, a
    // terminated string, is writable.
    unsafe {
        let value = libc::getenv(c_name.as_ptr());
        if !value.is_null() {
            storage::wipe(core::slice::from_raw_parts_mut(
                value.cast(),
                libc::strlen(value),
            ));
        }
        std::env::remove_var(name);
    }
}

/// Makes a call that returns -1 on failure, again if a signal interrupts it.
fn retry(mut call: impl FnMut() -> libc::c_int) -> io::Result<()> {
    while call() == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}
