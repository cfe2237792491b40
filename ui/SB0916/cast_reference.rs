// rustc: E0606
use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    let _bytes = &key as *const u8;
}
