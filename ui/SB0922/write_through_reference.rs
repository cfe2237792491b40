use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;
use std::mem;

#[ownership(fresh)]
fn next(mut old: SecretBuf) -> SecretBuf {
    let mut new = SecretBuf::random(32);
    let place = &mut new;
    mem::swap(place, &mut old);
    new
}

fn main() {}
