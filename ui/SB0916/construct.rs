// rustc: E0451
use secretbuf::SecretBuf;

fn main() {
    let _key = SecretBuf { ..SecretBuf::new() };
}
