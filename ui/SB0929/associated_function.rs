// rustc: macro definition is not supported

use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

struct Keys;

impl Keys {
    #[ownership(fresh)]
    fn generate() -> SecretBuf {
        SecretBuf::random(32)
    }
}

fn main() {}
