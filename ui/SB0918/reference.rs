use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership]
fn rotate(key: &mut SecretBuf) {
    *key = SecretBuf::random(32);
}

fn main() {}
