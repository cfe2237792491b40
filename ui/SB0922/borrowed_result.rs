use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
fn current(key: &SecretBuf) -> &SecretBuf {
    key
}

fn main() {}
