use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(no_declassify)]
fn first(key: Option<&SecretBuf>) -> Option<u8> {
    key.map(|key| key.with_secret(|bytes| bytes[0]))
}

fn main() {}
