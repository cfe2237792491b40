use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    std::thread::spawn(move || key.len());
}
