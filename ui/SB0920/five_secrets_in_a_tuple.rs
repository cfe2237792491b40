use secretbuf::{SecretBearing, SecretBuf};

type Key = SecretBuf;

#[derive(SecretBearing)]
struct Session {
    keys: (Key, Key, Key, Key, Key),
}

fn main() {}
