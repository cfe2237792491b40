use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};
use std::mem;

#[derive(SecretBearing)]
struct Keys {
    key: SecretBuf,
    iv: SecretBuf,
}

#[ownership(forwards(keys))]
fn tidy(mut keys: Keys) -> Keys {
    mem::replace(&mut keys.iv, SecretBuf::new()).retire();
    keys
}

fn main() {}
