use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(no_declassify)]
fn first(key: &SecretBuf) -> u8 {
    key.with_secret(|bytes| bytes[0])
}

fn main() {}
