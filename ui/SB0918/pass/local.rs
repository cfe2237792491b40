use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership]
fn rotate(mut key: SecretBuf) -> SecretBuf {
    let len = key.len();
    key.retire();
    key = SecretBuf::random(len);
    key
}

fn main() {}
