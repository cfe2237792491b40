use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(retires(key))]
fn finish(key: SecretBuf) {
    key.retire();
}

fn main() {}
