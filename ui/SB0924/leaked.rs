use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(retires(key))]
fn finish(key: SecretBuf) -> usize {
    let boxed = Box::leak(Box::new(key));
    boxed.len()
}

fn main() {}
