use secretbuf::SecretBuf;

fn main() {
    tokio::spawn(async {
        let key = SecretBuf::zeroed(32);
        tokio::task::yield_now().await;
        key.len()
    });
}
