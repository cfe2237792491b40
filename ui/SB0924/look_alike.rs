use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;
use std::mem;

fn drop(key: SecretBuf) {
    mem::forget(key);
}

#[ownership(retires(key))]
fn finish(key: SecretBuf) {
    drop(key);
}

fn main() {}
