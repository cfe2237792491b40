use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(retires(key))]
fn finish(key: SecretBuf) {
    if cfg!(debug_assertions) {
        key.retire();
    }
}

fn main() {}
