use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    key: SecretBuf,
    iv: SecretBuf,
}

#[ownership]
impl Keys {
    fn rotate(&mut self) {
        self.key = SecretBuf::random(32);
    }
}

fn main() {}
