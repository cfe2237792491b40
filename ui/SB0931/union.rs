use secretbuf::{SecretBearing, SecretBuf};
use std::mem::ManuallyDrop;

#[derive(SecretBearing)]
union Key {
    bytes: ManuallyDrop<SecretBuf>,
    handle: u64,
}

fn main() {}
