use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership]
fn rotate(key: &mut Option<SecretBuf>) {
    *key = Some(SecretBuf::random(32));
}

fn main() {}
