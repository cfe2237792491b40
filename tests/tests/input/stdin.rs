//! A secret line of standard input, among ordinary ones.

use crate::{child, message, save};
use secretbuf::SecretString;
use secretbuf::testing::assert_secret_eq;
use std::fs::File;
use std::io::{self, Write};
use std::process::Stdio;

/// Runs `program` in a child twice, with `input` in a pipe and in a file.
fn with_input(input: &str, program: impl FnOnce()) {
    if child::role().is_some() {
        program();
        return println!("the program ran");
    }
    let file = save("input", input);
    for stdin in [Stdio::piped(), File::open(&file.path).unwrap().into()] {
        let mut command = child::command("reader");
        let mut child = command.stdin(stdin).stdout(Stdio::piped()).spawn().unwrap();
        if let Some(mut pipe) = child.stdin.take() {
            pipe.write_all(input.as_bytes()).unwrap();
        }
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("the program ran"));
    }
}

fn ordinary_line() -> String {
    io::stdin().lines().next().unwrap().unwrap()
}

#[test]
fn the_next_line_is_left_for_the_program() {
    with_input("first\r\nsecond\nthe rest\n", || {
        assert_secret_eq!(SecretString::read_stdin_line().unwrap(), "first");
        assert_secret_eq!(SecretString::read_stdin_line().unwrap(), "second");
        assert_eq!(ordinary_line(), "the rest");
        assert_eq!(
            message(SecretString::read_stdin_line()),
            "standard input: the input ended before a line began"
        );
    });
}

#[test]
fn a_line_that_std_has_already_buffered_is_not_skipped() {
    // The second secret starts in the buffer and ends beyond it.
    let long = "x".repeat(20_000);
    with_input(&format!("user\nsecret\n{long}\nthe rest"), || {
        assert_eq!(ordinary_line(), "user");
        assert_secret_eq!(SecretString::read_stdin_line().unwrap(), "secret");
        assert_secret_eq!(SecretString::read_stdin_line().unwrap(), long);
        assert_eq!(ordinary_line(), "the rest");
    });
}
