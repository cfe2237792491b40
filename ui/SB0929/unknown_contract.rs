use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(wipes(key))]
fn finish(key: SecretBuf) {
    key.retire();
}

fn main() {}
