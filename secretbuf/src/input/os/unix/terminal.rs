//! The controlling terminal, with echo off.

use super::retry;
use super::signals::HeldSignals;
use crate::input::os::{Disturbance, Key};
use core::mem::MaybeUninit;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;

pub(in crate::input) struct Terminal(File);

impl Terminal {
    pub(in crate::input) fn open() -> io::Result<Self> {
        File::options()
            .read(true)
            .write(true)
            .open("/dev/tty")
            .map(Self)
    }

    pub(in crate::input) fn show(&self, text: &str) -> io::Result<()> {
        (&self.0).write_all(text.as_bytes())
    }

    pub(in crate::input) fn hide_input(&self) -> io::Result<Hidden<'_>> {
        // A background job stops here, before it could take the shell's settings for its own.
        // SAFETY: the descriptor is open.
        retry(|| unsafe { libc::tcdrain(self.0.as_raw_fd()) })?;
        let settings = self.settings()?;
        let hidden = Hidden {
            restore: Restore {
                terminal: self,
                settings,
            },
            signals: HeldSignals::hold(),
        };

        // The kernel's line editor silently cuts long lines short, so it is off too. Reads time out
        // after a tenth of a second, so that a signal which another thread took is noticed.
        let mut quiet = settings;
        quiet.c_lflag &= !(libc::ECHO | libc::ECHONL | libc::ICANON);
        quiet.c_lflag |= libc::ISIG;
        (quiet.c_cc[libc::VMIN], quiet.c_cc[libc::VTIME]) = (0, 1);
        self.apply(&quiet)?;
        Ok(hidden)
    }

    fn settings(&self) -> io::Result<libc::termios> {
        let mut settings = MaybeUninit::zeroed();
        // SAFETY: the descriptor is open, and the pointer is to a `termios`.
        retry(|| unsafe { libc::tcgetattr(self.0.as_raw_fd(), settings.as_mut_ptr()) })?;
        // SAFETY: it holds only integers, each zeroed or filled in.
        Ok(unsafe { settings.assume_init() })
    }

    fn apply(&self, settings: &libc::termios) -> io::Result<()> {
        // SAFETY: the descriptor is open, and the pointer is to a `termios`.
        retry(|| unsafe { libc::tcsetattr(self.0.as_raw_fd(), libc::TCSANOW, settings) })
    }
}

/// A terminal that does not echo. Its settings come back before any signal is let through.
pub(in crate::input) struct Hidden<'a> {
    restore: Restore<'a>,
    signals: HeldSignals,
}

impl Hidden<'_> {
    pub(in crate::input) fn next_key(&mut self) -> io::Result<Key> {
        let Restore { terminal, settings } = &self.restore;
        let mut byte = [0];
        while !self.signals.any_caught() {
            match (&terminal.0).read(&mut byte) {
                // A timeout, unless the terminal has hung up, which makes this fail.
                Ok(0) => drop(terminal.settings()?),
                Ok(_) => return Ok(meaning(byte[0], settings)),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Key::Interrupt)
    }

    pub(in crate::input) fn finish(self) -> Disturbance {
        drop(self.restore);
        self.signals.release()
    }
}

fn meaning(byte: u8, settings: &libc::termios) -> Key {
    let is_bound_to = |function: usize| byte != 0 && byte == settings.c_cc[function];
    match byte {
        _ if is_bound_to(libc::VERASE) => Key::EraseCharacter,
        _ if is_bound_to(libc::VKILL) => Key::EraseLine,
        _ => Key::usual(byte),
    }
}

struct Restore<'a> {
    terminal: &'a Terminal,
    settings: libc::termios,
}

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        // This fails only when the terminal is gone.
        _ = self.terminal.apply(&self.settings);
    }
}
