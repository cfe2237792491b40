// rustc: E0505
use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    let bytes = key.expose_secret();
    key.retire();
    let _ = bytes.len();
}
