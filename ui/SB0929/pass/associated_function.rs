use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

struct Keys;

impl Keys {
    #[ownership(fresh, associated)]
    fn generate() -> SecretBuf {
        SecretBuf::random(32)
    }
}

fn main() {}
