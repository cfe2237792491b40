use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;
use std::mem;

#[ownership(retires(key))]
fn finish(key: SecretBuf) {
    mem::drop(key);
}

fn main() {}
