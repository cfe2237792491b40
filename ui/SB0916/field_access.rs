// rustc: E0616
use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    let _ = &key.block;
}
