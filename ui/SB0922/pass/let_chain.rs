use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh, retires(old), no_declassify)]
fn step(old: SecretBuf) -> SecretBuf {
    SecretBuf::random(old.len())
}

#[ownership(fresh)]
fn next(old: SecretBuf) -> SecretBuf {
    let first = old;
    let second = step(first);
    let third = second;
    third
}

fn main() {}
