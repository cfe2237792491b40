use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh, retires(old), no_declassify)]
fn step(old: SecretBuf) -> SecretBuf {
    SecretBuf::random(old.len())
}

#[ownership(fresh)]
fn next(old: SecretBuf) -> SecretBuf {
    if old.is_empty() {
        return SecretBuf::new();
    }
    step(old)
}

fn main() {}
