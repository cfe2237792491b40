use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Chain {
    key: SecretBuf,
    next: Option<Box<Chain>>,
}

fn main() {}
