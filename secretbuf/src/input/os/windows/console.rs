//! The console, with echo off.

use crate::input::os::{Disturbance, Key};
use core::ops::Range;
use core::ptr;
use std::fs::File;
use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;
use std::vec::Vec;
use windows_sys::Win32::System::Console::{
    CTRL_C_EVENT, ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT,
    GenerateConsoleCtrlEvent, GetConsoleMode, ReadConsoleW, SetConsoleMode, WriteConsoleW,
};

const CTRL_C: u8 = 0x03;
const CTRL_Z: u8 = 0x1a;

pub(in crate::input) struct Terminal {
    input: File,
    output: File,
}

impl Terminal {
    pub(in crate::input) fn open() -> io::Result<Self> {
        let open = |name| File::options().read(true).write(true).open(name);
        Ok(Self {
            input: open("CONIN$")?,
            output: open("CONOUT$")?,
        })
    }

    pub(in crate::input) fn show(&self, text: &str) -> io::Result<()> {
        let text: Vec<u16> = text.encode_utf16().collect();
        let (handle, mut written) = (self.output.as_raw_handle(), 0);
        // SAFETY: the handle is open, and `text` has the length that is passed.
        check(unsafe {
            WriteConsoleW(
                handle,
                text.as_ptr(),
                text.len() as u32,
                &mut written,
                ptr::null(),
            )
        })
    }

    pub(in crate::input) fn hide_input(&self) -> io::Result<Hidden> {
        let reader = ConsoleReader::new(self.input.try_clone()?);
        let mut mode = 0;
        // SAFETY: the handle is open, and the pointer is to a local.
        check(unsafe { GetConsoleMode(self.input.as_raw_handle(), &mut mode) })?;
        // Without processing, Ctrl-C is a key, and cannot end the process before the mode is restored.
        reader
            .set_mode(mode & !(ENABLE_ECHO_INPUT | ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT))?;
        Ok(Hidden {
            reader,
            mode,
            is_interrupted: false,
        })
    }
}

/// A console that does not echo, until this is dropped.
pub(in crate::input) struct Hidden {
    reader: ConsoleReader,
    mode: u32,
    is_interrupted: bool,
}

impl Hidden {
    pub(in crate::input) fn next_key(&mut self) -> io::Result<Key> {
        let mut byte = [0];
        self.reader.read_exact(&mut byte)?;
        self.is_interrupted = byte == [CTRL_C];
        Ok(match byte[0] {
            CTRL_C => Key::Interrupt,
            CTRL_Z => Key::EndOfInput,
            byte => Key::usual(byte),
        })
    }

    pub(in crate::input) fn finish(self) -> Disturbance {
        if !self.is_interrupted {
            return Disturbance::None;
        }
        drop(self);
        // SAFETY: the call has no preconditions. It does what the key would have done.
        unsafe { GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) };
        Disturbance::Interrupted
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        // This fails only when the console is gone.
        _ = self.reader.set_mode(self.mode);
    }
}

/// Reads the console as UTF-8, holding one character at most.
pub(super) struct ConsoleReader {
    console: File,
    character: [u8; 4],
    unread: Range<usize>,
}

impl ConsoleReader {
    pub(super) fn new(console: File) -> Self {
        Self {
            console,
            character: [0; 4],
            unread: 0..0,
        }
    }

    fn set_mode(&self, mode: u32) -> io::Result<()> {
        // SAFETY: the handle is open.
        check(unsafe { SetConsoleMode(self.console.as_raw_handle(), mode) })
    }

    fn read_unit(&self) -> io::Result<u16> {
        let (mut unit, mut count) = (0u16, 0);
        // SAFETY: the handle is open, and there is room for the one unit that is asked for.
        check(unsafe {
            ReadConsoleW(
                self.console.as_raw_handle(),
                (&raw mut unit).cast(),
                1,
                &mut count,
                ptr::null(),
            )
        })?;
        // Ctrl-C or Ctrl-Break has cancelled the read. What came before is not the whole line.
        if count == 0 {
            Err(io::Error::other("the read was cancelled"))
        } else {
            Ok(unit)
        }
    }
}

impl Read for ConsoleReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            let first = self.read_unit()?;
            let second = if (0xd800..0xdc00).contains(&first) {
                self.read_unit()?
            } else {
                0
            };
            let character = char::decode_utf16([first, second])
                .next()
                .and_then(Result::ok);
            self.unread = 0..character
                .ok_or(io::ErrorKind::InvalidData)?
                .encode_utf8(&mut self.character)
                .len();
        }
        let count = (&self.character[self.unread.clone()]).read(buffer)?;
        self.unread.start += count;
        Ok(count)
    }
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}
