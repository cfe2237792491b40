//! Reads a password from standard input or the terminal.

#![forbid(unsafe_code)]

use super::error::{InputError, InputErrorKind};
use super::line::{LINE_LIMIT, only_line};
use super::os::{self, Disturbance, Key, Terminal};
use crate::generic::{SecretBuf, SecretString, Threading};
use crate::scrub::scrub;
use std::io;
use std::sync::{Mutex, PoisonError};

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<T: Threading> SecretString<T> {
    /// Reads one line of standard input, without its line end, and leaves the next for the program.
    ///
    /// The line does not pass through `std`'s buffer, unless an earlier read through
    /// [`std::io::stdin`] has already drawn it there. Then the right line is still returned, but
    /// that copy stays; so read secrets first. To look at that buffer, standard input is pointed at an
    /// empty file for an instant, which a child process spawned by another thread just then would
    /// inherit.
    ///
    /// This takes the lock on standard input, so the caller must not hold it.
    ///
    /// ```no_run
    /// let password = secretbuf::SecretString::read_stdin_line()?;
    /// # Ok::<(), secretbuf::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`read_line_from`](Self::read_line_from).
    pub fn read_stdin_line() -> Result<Self, InputError> {
        let line = os::unbuffered_stdin()
            .map_err(InputError::from)
            .and_then(Self::read_line_from);
        line.map_err(|error| error.within("standard input"))
    }

    /// Shows `text` on the terminal and reads a line from it with echo off, even if standard input
    /// and output are redirected.
    ///
    /// Backspace, Ctrl-W and Ctrl-U edit the line. Ctrl-C, Ctrl-Z and signals that end the process
    /// have their usual effect, after the line is wiped and echo is back on. A stopped job asks again
    /// when it is continued.
    ///
    /// ```no_run
    /// let password = secretbuf::SecretString::prompt("Password: ")?;
    /// # Ok::<(), secretbuf::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`NoTerminal`](InputErrorKind::NoTerminal) if there is none,
    /// [`Interrupted`](InputErrorKind::Interrupted) if the program handles the signal itself, and
    /// otherwise as [`read_line_from`](Self::read_line_from). Enter alone gives
    /// [`Empty`](InputErrorKind::Empty).
    pub fn prompt(text: &str) -> Result<Self, InputError> {
        /// A second prompt would take the first one's settings for the ones to restore.
        static TURN: Mutex<()> = Mutex::new(());

        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let terminal = Terminal::open()
            .map_err(|error| InputError::caused_by(InputErrorKind::NoTerminal, error))?;
        ask(&terminal, text).map_err(|error| error.within("terminal"))
    }
}

fn ask<T: Threading>(terminal: &Terminal, text: &str) -> Result<SecretString<T>, InputError> {
    // Echo goes off first, so that nothing typed in answer to the text is shown.
    let mut hidden = terminal.hide_input()?;
    let shown = terminal.show(text).map_err(InputError::from);
    let answer = shown.and_then(|()| scrub(|| edit_line(|| hidden.next_key())));
    // Enter was not echoed. The answer stands even if this cannot be shown.
    _ = terminal.show("\r\n");
    match hidden.finish() {
        Disturbance::None => answer,
        #[cfg(unix)]
        Disturbance::Suspended => answer.or_else(|_| ask(terminal, text)),
        Disturbance::Interrupted => Err(InputErrorKind::Interrupted.into()),
    }
}

fn edit_line<T: Threading>(
    mut next_key: impl FnMut() -> io::Result<Key>,
) -> Result<SecretString<T>, InputError> {
    let mut line = SecretBuf::<T>::try_with_capacity(64)?;
    // Reported only after Enter, or the rest of the password would go to the shell.
    let mut fault: Option<InputError> = None;
    loop {
        match next_key()? {
            Key::Enter => return fault.map_or_else(|| only_line(line.expose_secret()), Err),
            Key::Interrupt => return Err(InputErrorKind::Interrupted.into()),
            Key::EndOfInput if line.is_empty() => return Err(InputErrorKind::EndOfInput.into()),
            Key::EndOfInput => {}
            Key::Byte(_) if fault.is_some() => {}
            Key::Byte(_) if line.len() == LINE_LIMIT => {
                fault = Some(InputErrorKind::TooLarge { limit: LINE_LIMIT }.into())
            }
            Key::Byte(byte) => {
                fault = line
                    .try_extend_from_slice(&[byte])
                    .err()
                    .map(InputError::from)
            }
            Key::EraseCharacter => line.truncate(start_of_last_character(line.expose_secret())),
            Key::EraseWord => line.truncate(start_of_last_word(line.expose_secret())),
            Key::EraseLine => line.clear(),
        }
    }
}

fn start_of_last_character(line: &[u8]) -> usize {
    line.iter()
        .rposition(|byte| byte & 0xc0 != 0x80)
        .unwrap_or(0)
}

fn start_of_last_word(line: &[u8]) -> usize {
    line.trim_ascii_end()
        .iter()
        .rposition(u8::is_ascii_whitespace)
        .map_or(0, |space| space + 1)
}
