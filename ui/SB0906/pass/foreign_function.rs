use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

unsafe extern "C" {
    fn consume(key: *const u8);
}

#[ownership]
fn export(key: &SecretBuf) {
    key.with_secret(|bytes| unsafe { consume(bytes.as_ptr()) })
}

fn main() {}
