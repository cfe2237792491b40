use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(no_declassify)]
fn first(key: Option<&SecretBuf>) -> Option<u8> {
    key.map(|key| key.declassify_byte(0))
}

fn main() {}
