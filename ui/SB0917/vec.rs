use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Session {
    old_keys: Vec<SecretBuf>,
}

fn main() {}
