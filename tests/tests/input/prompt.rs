//! The prompt, in a real pseudo-terminal.

use crate::child;
use secretbuf::SecretString;
use secretbuf_tests::pty::Pty;
use std::io::Write;
use std::mem;
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};

const PROMPT: &str = "Password: ";

/// In a child, prompts once and reports the outcome on standard error.
fn prompted_as_child() -> bool {
    extern "C" fn carry_on(_: libc::c_int) {}

    let Some(role) = child::role() else {
        return false;
    };
    if role == "handles Ctrl-C" {
        // SAFETY: the handler does nothing.
        unsafe { libc::signal(libc::SIGINT, carry_on as *const () as libc::sighandler_t) };
    }
    match SecretString::prompt(PROMPT) {
        Ok(password) => eprint!("got {}", password.expose_secret()),
        Err(error) => eprint!("{error}"),
    }
    true
}

/// A child that is waiting at its prompt.
struct Session {
    pty: Pty,
    child: Child,
    usual_modes: libc::tcflag_t,
}

fn modes(pty: &Pty) -> libc::tcflag_t {
    // SAFETY: all zeros is a valid `termios`, and the descriptor is open.
    unsafe {
        let mut settings: libc::termios = mem::zeroed();
        assert_eq!(libc::tcgetattr(pty.device.as_raw_fd(), &mut settings), 0);
        settings.c_lflag
    }
}

impl Session {
    fn start(role: &str) -> Self {
        let mut command = child::command(role);
        let mut pty = Pty::control(&mut command);
        let usual_modes = modes(&pty);
        command.stdin(Stdio::null()).stdout(Stdio::null());
        let child = command.stderr(Stdio::piped()).spawn().unwrap();
        assert_eq!(pty.screen_until(PROMPT), PROMPT);
        assert_eq!(usual_modes & !modes(&pty) & libc::ECHO, libc::ECHO);
        Self {
            pty,
            child,
            usual_modes,
        }
    }

    /// Waits for the child, checks that nothing was echoed and that echo is back, and returns the
    /// child's report or the signal that ended it.
    fn finish(mut self) -> Result<String, libc::c_int> {
        let output = self.child.wait_with_output().unwrap();
        assert_eq!(modes(&self.pty), self.usual_modes);
        self.pty.device.write_all(b"$").unwrap();
        assert_eq!(self.pty.screen_until("$").trim(), "$");
        match output.status.signal() {
            Some(signal) => Err(signal),
            None => Ok(String::from_utf8(output.stderr).unwrap()),
        }
    }
}

#[test]
fn reads_and_edits_a_line_without_echo() {
    if prompted_as_child() {
        return;
    }
    // Longer than the kernel's line editor takes.
    let long = "x".repeat(5000);
    let cases: [(&[u8], &str); 9] = [
        (b"hunter2\r", "got hunter2"),
        (" pä ss \n".as_bytes(), "got  pä ss "),
        ("\x7fhuntä\x7fer3\x082\r".as_bytes(), "got hunter2"),
        (b"wrong\x15one two \x17three\r", "got one three"),
        (&[long.as_bytes(), b"\r"].concat(), &format!("got {long}")),
        (
            &[&[b'x'; 70_000][..], b"\r"].concat(),
            "terminal: longer than the limit of 65536 bytes",
        ),
        (b"\r", "terminal: the secret is empty"),
        (b"\x04", "terminal: the input ended before a line began"),
        (
            b"p\xe4ss\r",
            "terminal: line 1, column 2: the text is not valid UTF-8",
        ),
    ];
    for (keys, outcome) in cases {
        let mut session = Session::start("plain");
        session.pty.press(keys);
        assert_eq!(session.finish().unwrap(), outcome);
    }
}

#[test]
fn a_signal_takes_effect_once_echo_is_back() {
    if prompted_as_child() {
        return;
    }
    for (role, outcome) in [
        ("plain", Err(libc::SIGINT)),
        (
            "handles Ctrl-C",
            Ok("terminal: the prompt was interrupted".into()),
        ),
    ] {
        let mut session = Session::start(role);
        session.pty.press(b"hunt\x03");
        assert_eq!(session.finish(), outcome);
    }
    for signal in [libc::SIGTERM, libc::SIGHUP] {
        let session = Session::start("plain");
        // SAFETY: the call has no preconditions, and the process is our child.
        unsafe { libc::kill(session.child.id() as libc::pid_t, signal) };
        assert_eq!(session.finish(), Err(signal));
    }
}

/// With no shell above it, the child is not really stopped: it goes on as if continued at once.
#[test]
fn asks_afresh_after_ctrl_z() {
    if prompted_as_child() {
        return;
    }
    let mut session = Session::start("plain");
    session.pty.press(b"forgotten\x1a");
    assert_eq!(session.pty.screen_until(PROMPT).trim_start(), PROMPT);
    session.pty.press(b"hunter2\r");
    assert_eq!(session.finish().unwrap(), "got hunter2");
}

#[test]
fn a_terminal_that_hangs_up_yields_no_half_password() {
    if prompted_as_child() {
        return;
    }
    let Session { mut pty, child, .. } = Session::start("plain");
    pty.press(b"hunt");
    drop(pty);
    let output = child.wait_with_output().unwrap();
    let is_refused = output.stderr.starts_with(b"terminal: ");
    assert!(is_refused || output.status.signal() == Some(libc::SIGHUP));
}

#[test]
fn says_when_there_is_no_terminal() {
    if prompted_as_child() {
        return;
    }
    let mut command = child::command("plain");
    // SAFETY: `setsid` is async-signal-safe.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            Ok(())
        })
    };
    let report = command.output().unwrap().stderr;
    assert!(report.starts_with(b"no terminal to prompt on: "));
}
