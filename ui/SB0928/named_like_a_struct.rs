use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh, retires(key))]
#[allow(non_snake_case)]
fn KDF(key: SecretBuf) -> SecretBuf {
    SecretBuf::random(key.len())
}

#[ownership(retires(old))]
fn step(old: SecretBuf) {
    KDF(old).retire();
}

fn main() {}
