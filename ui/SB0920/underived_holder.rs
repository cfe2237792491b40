use secretbuf::{SecretBearing, SecretBuf};

struct Keys {
    send: SecretBuf,
}

#[derive(SecretBearing)]
struct Session {
    keys: Keys,
}

fn main() {}
