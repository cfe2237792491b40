use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership]
fn copy(key: &SecretBuf) -> SecretBuf {
    unsafe { std::ptr::read(key) }
}

fn main() {}
