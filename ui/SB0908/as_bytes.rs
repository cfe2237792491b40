use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    std::fs::write("key.bin", &key).unwrap();
}
