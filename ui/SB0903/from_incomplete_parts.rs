// rustc: E0382
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
    receive: SecretBuf,
}

fn rotate(keys: Keys) -> Keys {
    let parts = keys.into_parts();
    drop(parts.send);
    Keys::from_parts(parts)
}

fn main() {}
