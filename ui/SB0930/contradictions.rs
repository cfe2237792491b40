use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
#[secret(unordered, on_drop = close)]
#[secret(redacted_debug, allow(Debug))]
struct Session {
    key: SecretBuf,
}

fn close(_: &mut Session) {}

fn main() {}
