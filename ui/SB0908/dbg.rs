use secretbuf::SecretBuf;

fn main() {
    let key = SecretBuf::zeroed(32);
    dbg!(&key);
}
