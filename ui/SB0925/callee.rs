use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

fn length(key: &SecretBuf) -> usize {
    key.len()
}

#[ownership(no_declassify)]
fn is_long(key: &SecretBuf) -> bool {
    length(key) > 16
}

fn main() {}
