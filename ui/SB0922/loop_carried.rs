use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;
use std::mem;

#[ownership(fresh, retires(old), no_declassify)]
fn step(old: SecretBuf) -> SecretBuf {
    SecretBuf::random(old.len())
}

#[ownership(fresh)]
fn next(mut old: SecretBuf, rounds: u32) -> SecretBuf {
    let mut spare = SecretBuf::random(32);
    let mut new = SecretBuf::random(32);
    for _ in 0..rounds {
        mem::swap(&mut new, &mut spare);
        mem::swap(&mut spare, &mut old);
    }
    new
}

fn main() {}
