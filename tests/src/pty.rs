//! A pseudo-terminal, with the test at its keyboard and screen.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::ptr::null_mut;

/// Both ends of one.
pub struct Pty {
    user: File,
    /// The end that a program sees.
    pub device: File,
}

impl Pty {
    /// Opens one, and makes it the controlling terminal of `command`.
    pub fn control(command: &mut Command) -> Self {
        let (mut user, mut device) = (0, 0);
        // SAFETY: the pointers are null or to locals, and nothing else owns the new descriptors.
        let pty = unsafe {
            let opened = libc::openpty(&mut user, &mut device, null_mut(), null_mut(), null_mut());
            assert_eq!(opened, 0);
            for descriptor in [user, device] {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Self {
                user: File::from_raw_fd(user),
                device: File::from_raw_fd(device),
            }
        };
        // SAFETY: these calls are async-signal-safe, and `device` is open while the `Pty` lives.
        unsafe {
            command.pre_exec(move || {
                // A shell that starts the tests in the background has these ignored.
                for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTSTP] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                libc::setsid();
                match libc::ioctl(device, libc::TIOCSCTTY as _, 0) {
                    -1 => Err(io::Error::last_os_error()),
                    _ => Ok(()),
                }
            });
        }
        pty
    }

    /// Types `keys`.
    pub fn press(&mut self, keys: &[u8]) {
        self.user.write_all(keys).unwrap();
    }

    /// All that the screen shows from now until `end`.
    pub fn screen_until(&mut self, end: &str) -> String {
        let mut shown = Vec::new();
        while !shown.ends_with(end.as_bytes()) {
            let mut wanted = libc::pollfd {
                fd: self.user.as_raw_fd(),
                events: libc::POLLIN,
                revents: 0,
            };
            // SAFETY: the pointer is to one `pollfd`.
            let ready = unsafe { libc::poll(&mut wanted, 1, 60_000) };
            let so_far = String::from_utf8_lossy(&shown);
            assert_eq!(ready, 1, "waited for {end:?} after {so_far:?}");
            let mut byte = [0];
            self.user.read_exact(&mut byte).unwrap();
            shown.extend(byte);
        }
        String::from_utf8(shown).unwrap()
    }
}
