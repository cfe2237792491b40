// rustc: E0382
use secretbuf::SecretBuf;

fn install(_key: SecretBuf) {}

fn main() {
    let key = SecretBuf::zeroed(32);
    install(key);
    install(key);
}
