use secretbuf::ownership::assert_ownership;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    key: SecretBuf,
    iv: SecretBuf,
}

assert_ownership!(Keys: secret, drops(key, iv));

fn main() {}
