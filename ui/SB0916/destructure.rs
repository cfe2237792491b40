// rustc: E0451
use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    let SecretBuf { block: _, .. } = key;
}
