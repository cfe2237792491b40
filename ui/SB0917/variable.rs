use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership]
fn count(key: SecretBuf) -> usize {
    let mut ring = Vec::new();
    ring.push(key);
    ring.len()
}

fn main() {}
