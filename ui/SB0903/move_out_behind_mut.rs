// rustc: E0507
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
    receive: SecretBuf,
}

fn sending_key(keys: &mut Keys) -> SecretBuf {
    keys.send
}

fn main() {}
