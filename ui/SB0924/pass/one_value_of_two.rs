use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;
use std::mem;

fn elsewhere(key: SecretBuf) {
    mem::forget(key);
}

#[ownership(retires(key))]
fn finish(key: SecretBuf, spare: SecretBuf) {
    elsewhere(spare);
    key.retire();
}

fn main() {}
