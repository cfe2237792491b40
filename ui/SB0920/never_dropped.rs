use secretbuf::{SecretBearing, SecretBuf};
use std::mem::ManuallyDrop;

#[derive(SecretBearing)]
struct Session {
    key: ManuallyDrop<SecretBuf>,
}

fn main() {}
