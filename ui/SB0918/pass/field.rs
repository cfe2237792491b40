use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};
use std::mem;

#[derive(SecretBearing)]
struct Keys {
    key: SecretBuf,
    iv: SecretBuf,
}

#[ownership]
impl Keys {
    fn rotate(&mut self) {
        mem::replace(&mut self.key, SecretBuf::random(32)).retire();
    }
}

fn main() {}
