// rustc: E0046

use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

trait Ratchet {
    #[ownership(fresh, retires(self))]
    fn next(self) -> Self;
}

impl Ratchet for SecretBuf {
    fn next(self) -> Self {
        Self::random(self.len())
    }
}

fn main() {}
