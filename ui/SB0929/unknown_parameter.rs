use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(retires(old))]
fn finish(key: SecretBuf) {
    key.retire();
}

fn main() {}
