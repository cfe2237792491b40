// rustc: E0382
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
    receive: SecretBuf,
}

fn rotate(keys: Keys) -> usize {
    let parts = keys.into_parts();
    parts.send.retire();
    parts.send.len()
}

fn main() {}
