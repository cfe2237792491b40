use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    key: SecretBuf,
    iv: SecretBuf,
}

#[ownership(forwards(keys))]
fn tidy(mut keys: Keys) -> Keys {
    keys.iv.clear();
    keys
}

fn main() {}
