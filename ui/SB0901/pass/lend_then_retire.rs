use secretbuf::SecretBuf;

fn tag(key: &SecretBuf) -> usize {
    key.len()
}

fn main() {
    let key = SecretBuf::zeroed(32);
    assert_eq!(tag(&key), tag(&key));
    key.retire();
}
