use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
fn pick(old: SecretBuf) -> (u8, [SecretBuf; 1]) {
    let pair = (old, SecretBuf::random(32));
    (0, [pair.1])
}

fn main() {}
