//! Standard input, the environment and the console on Windows.

mod console;

pub(in crate::input) use console::Terminal;

use crate::generic::{SecretBuf, SecretString, Threading};
use crate::input::error::{InputError, InputErrorKind};
use console::ConsoleReader;
use core::ptr;
use std::boxed::Box;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, IsTerminal, Read};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::vec::Vec;
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Environment::GetEnvironmentVariableW;

/// Standard input: whatever `std` has already buffered, then the handle itself.
pub(in crate::input) fn unbuffered_stdin() -> io::Result<impl Read> {
    let mut stdin = io::stdin().lock();
    let file = File::from(stdin.as_handle().try_clone_to_owned()?);
    // An earlier `read_line` may have taken our line too, and skipping it would make a later one the
    // secret. `std` shows its buffer only after refilling an empty one, so it is shown no input.
    let handle = stdin.as_raw_handle();
    // SAFETY: null means "no standard input", and the handle stays open until it is put back.
    let buffered = unsafe {
        SetStdHandle(STD_INPUT_HANDLE, ptr::null_mut());
        let buffered = stdin.fill_buf().map(<[u8]>::len);
        SetStdHandle(STD_INPUT_HANDLE, handle);
        buffered?
    };
    let rest: Box<dyn Read> = if file.is_terminal() {
        Box::new(ConsoleReader::new(file))
    } else {
        Box::new(file)
    };
    Ok(stdin.take(buffered as u64).chain(rest))
}

/// The variable's value as UTF-8. `std` would convert it in ordinary memory.
pub(in crate::input) fn variable<T: Threading>(name: &OsStr) -> Result<SecretBuf<T>, InputError> {
    let name: Vec<u16> = name.encode_wide().chain([0]).collect();
    let mut wide = SecretBuf::<T>::new();
    let len = loop {
        // SAFETY: any two bytes are a `u16`.
        let (_, room, _) = unsafe { wide.expose_secret_mut().align_to_mut::<u16>() };
        // SAFETY: `name` is terminated, and `room` has the length that is passed.
        let len =
            unsafe { GetEnvironmentVariableW(name.as_ptr(), room.as_mut_ptr(), room.len() as u32) }
                as usize;
        match len {
            _ if len < room.len() => break len,
            0 => return Err(InputErrorKind::Unset.into()),
            needed => wide.try_resize(2 * needed, 0)?,
        }
    };
    // The pool aligns every block, so the units start at its first byte.
    let units = wide
        .expose_secret()
        .chunks_exact(2)
        .take(len)
        .map(|unit| u16::from_ne_bytes([unit[0], unit[1]]));
    let mut text = SecretString::new();
    for character in char::decode_utf16(units) {
        text.push(character.map_err(|_| InputErrorKind::NotUtf8)?);
    }
    Ok(text.into_buf())
}

/// Overwrites the variable's value with as many other characters, then removes the variable.
///
/// # Safety
///
/// As for `take_env`.
pub(in crate::input) unsafe fn erase_variable(name: &OsStr) {
    let wide_name: Vec<u16> = name.encode_wide().chain([0]).collect();
    // SAFETY: `wide_name` is terminated and no buffer is passed. Windows locks its environment itself.
    unsafe {
        let len = GetEnvironmentVariableW(wide_name.as_ptr(), ptr::null_mut(), 0).saturating_sub(1);
        std::env::set_var(name, "*".repeat(len as usize));
        std::env::remove_var(name);
    }
}
