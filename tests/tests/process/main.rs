//! What only a process of its own can show: its end, its forks, its limits. The scenarios are in
//! `tests/subject`.

#![cfg(all(target_os = "linux", target_env = "gnu"))]

mod ending;
mod last_instant;
mod pool;

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

/// Unoptimized, and panics unwind.
static DEBUG: LazyLock<PathBuf> = LazyLock::new(|| build("dev", "debug"));
/// Optimized, with `panic = "abort"`.
static ABORTING: LazyLock<PathBuf> = LazyLock::new(|| build("abort", "abort"));

fn build(profile: &str, folder: &str) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("subject");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--package",
        "secretbuf-subject",
        "--profile",
        profile,
        "--target-dir",
    ]);
    succeeded(cargo.arg(&target).output().unwrap());
    target.join(folder).join("subject")
}

fn scenario(program: &Path, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments.split(' '))
        .env("RUST_BACKTRACE", "0");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(program: &Path, arguments: &str) -> Output {
    scenario(program, arguments).output().unwrap()
}

/// Returns what it printed.
#[track_caller]
fn succeeded(output: Output) -> String {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}\n{errors}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
