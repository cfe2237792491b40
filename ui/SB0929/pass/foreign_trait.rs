use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Key(SecretBuf);

impl Default for Key {
    #[ownership(fresh, unpublished)]
    fn default() -> Self {
        Self(SecretBuf::random(32))
    }
}

fn main() {}
