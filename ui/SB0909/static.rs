use secretbuf::SecretBuf;
use std::sync::Mutex;

static KEY: Mutex<SecretBuf> = Mutex::new(SecretBuf::new());

fn main() {}
