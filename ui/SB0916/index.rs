// rustc: E0608
use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    let _first = key[0];
}
