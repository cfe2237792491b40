//! Environment variables.

use crate::{child, message};
use secretbuf::testing::assert_secret_eq;
use secretbuf::{SecretArray, SecretBuf, SecretString};
use std::env;

const TOKEN: &str = " pässword=🔑 ";

#[test]
fn variables_are_read_exactly_and_taken_for_good() {
    if child::role().is_some() {
        reading();
        taking();
        return println!("the child ran");
    }
    let mut command = child::command("reader");
    command.envs([("TOKEN", TOKEN), ("SHORT", "abc"), ("BLANK", "")]);
    #[cfg(unix)]
    command.env(
        "LATIN1",
        <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"p\xe4ss"),
    );
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(stdout.contains("the child ran"), "{output:?}");
}

fn reading() {
    assert_secret_eq!(SecretString::from_env("TOKEN").unwrap(), TOKEN);
    assert_secret_eq!(SecretBuf::from_env("TOKEN").unwrap(), TOKEN);
    assert_secret_eq!(SecretArray::<3>::from_env("SHORT").unwrap(), "abc");
    for name in ["ABSENT", "", "TOKEN= pässword", "TOKEN\0"] {
        assert_eq!(
            message(SecretBuf::from_env(name)),
            format!("environment variable {name}: not set")
        );
    }
    assert_eq!(
        message(SecretString::from_env("BLANK")),
        "environment variable BLANK: the secret is empty"
    );
    #[cfg(unix)]
    assert_eq!(
        message(SecretString::from_env("LATIN1")),
        "environment variable LATIN1: line 1, column 2: the text is not valid UTF-8"
    );
}

fn taking() {
    // SAFETY: the child runs this test alone, and its main thread only waits.
    let (token, again, refused) = unsafe {
        (
            SecretString::take_env("TOKEN"),
            SecretBuf::take_env("TOKEN"),
            SecretArray::<32>::take_env("SHORT"),
        )
    };
    assert_secret_eq!(token.unwrap(), TOKEN);
    assert_eq!(message(again), "environment variable TOKEN: not set");
    assert_eq!(
        message(refused),
        "environment variable SHORT: expected a secret of 32 bytes, found 3"
    );
    assert_eq!((env::var_os("TOKEN"), env::var_os("SHORT")), (None, None));
    assert!(env::var_os("BLANK").is_some() && child::role().is_some());
}
