use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Signer<'a> {
    key: &'a SecretBuf,
}

fn main() {}
