use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;
use std::mem;

struct Holder(Option<SecretBuf>);

impl Drop for Holder {
    fn drop(&mut self) {
        mem::forget(self.0.take());
    }
}

#[ownership(retires(key))]
fn finish(key: SecretBuf) {
    let _holder = Holder(Some(key));
}

fn main() {}
