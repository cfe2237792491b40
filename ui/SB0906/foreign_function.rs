use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

unsafe extern "C" {
    fn consume(key: *const SecretBuf);
}

#[ownership]
fn export(key: &SecretBuf) {
    unsafe { consume(key) }
}

fn main() {}
