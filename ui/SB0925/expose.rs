use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(no_declassify)]
fn first(key: &SecretBuf) -> u8 {
    key.expose_secret()[0]
}

fn main() {}
