use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    std::thread::scope(|scope| {
        scope.spawn(|| key.len());
    });
}
