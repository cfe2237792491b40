use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

struct Holder(Option<SecretBuf>);

#[ownership(retires(key))]
fn finish(key: SecretBuf) {
    let _holder = Holder(Some(key));
}

fn main() {}
