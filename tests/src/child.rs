//! Runs part of a test in a process of its own, which has its own input, environment and terminal.

use std::process::Command;
use std::{env, thread};

const ROLE: &str = "SECRETBUF_TEST_ROLE";

/// In a child, what [`command`] told it to do.
pub fn role() -> Option<String> {
    env::var(ROLE).ok()
}

/// A command that runs only the calling test, in which [`role`] then gives `role`.
pub fn command(role: &str) -> Command {
    let program = env::current_exe().unwrap();
    // Under an emulator, the child needs it too.
    let runner = env::var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace();
    let mut command = match words.next().filter(|_| cfg!(target_arch = "aarch64")) {
        Some(emulator) => {
            let mut command = Command::new(emulator);
            command.args(words).arg(program);
            command
        }
        None => Command::new(program),
    };
    let thread = thread::current();
    let test = thread.name().expect("a test's thread has its name");
    command.args([test, "--exact", "--nocapture"]);
    command.env(ROLE, role);
    command
}
