// rustc: E0053

use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

trait Ratchet {
    #[ownership(fresh, retires(self))]
    fn next(self) -> Self;
}

impl Ratchet for SecretBuf {
    #[ownership(fresh)]
    fn next(self) -> Self {
        Self::random(self.len())
    }
}

fn main() {}
