use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership]
unsafe fn length(key: &SecretBuf) -> usize {
    key.len()
}

#[ownership]
fn is_long(key: &SecretBuf) -> bool {
    unsafe { length(key) > 16 }
}

fn main() {}
