use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

mod kdf {
    pub fn derive(len: usize) -> secretbuf::SecretBuf {
        secretbuf::SecretBuf::random(len)
    }
}

#[ownership(fresh)]
fn next() -> SecretBuf {
    kdf::derive(32)
}

fn main() {}
