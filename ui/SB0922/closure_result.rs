use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
fn next(old: SecretBuf) -> SecretBuf {
    let make = || old;
    make()
}

fn main() {}
