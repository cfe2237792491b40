use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(retires(key))]
fn length(key: SecretBuf) -> usize {
    key.len()
}

fn main() {}
