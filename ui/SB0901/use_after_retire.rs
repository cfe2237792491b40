// rustc: E0382
use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    key.retire();
    let _ = key.expose_secret();
}
