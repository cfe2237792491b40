use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
#[secret(allow(Send))]
#[secret(allow(Copy))]
struct Session {
    key: SecretBuf,
}

fn main() {}
