// rustc: E0119
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Session {
    key: SecretBuf,
}

impl Drop for Session {
    fn drop(&mut self) {}
}

fn main() {}
