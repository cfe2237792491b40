// rustc: E0509
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
    receive: SecretBuf,
}

fn sending_key(keys: Keys) -> SecretBuf {
    keys.send
}

fn main() {}
