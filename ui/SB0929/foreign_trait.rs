// rustc: E0407

use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Key(SecretBuf);

impl Default for Key {
    #[ownership(fresh)]
    fn default() -> Self {
        Self(SecretBuf::random(32))
    }
}

fn main() {}
