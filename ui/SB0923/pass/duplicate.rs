use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(forwards(key))]
fn share(key: SecretBuf) -> secretbuf::sync::SecretBuf {
    key.into_sync()
}

fn main() {}
