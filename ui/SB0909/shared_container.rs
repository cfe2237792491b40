use secretbuf::SecretBuf;
use std::sync::{Arc, Mutex};

fn main() {
    let key = Arc::new(Mutex::new(SecretBuf::zeroed(32)));
    std::thread::spawn(move || drop(key));
}
