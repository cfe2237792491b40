use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership]
fn copy(key: &SecretBuf) -> SecretBuf {
    key.duplicate_secret()
}

fn main() {}
