use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Key(SecretBuf);

fn main() {}
