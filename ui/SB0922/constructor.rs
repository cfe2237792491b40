use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    key: SecretBuf,
    iv: SecretBuf,
}

#[ownership(fresh)]
fn wrap(key: SecretBuf) -> Keys {
    Keys {
        key,
        iv: SecretBuf::random(12),
    }
}

fn main() {}
