use secretbuf::SecretBuf;

fn load() -> Result<SecretBuf, String> {
    Err("no key".to_owned())
}

fn main() {
    load().unwrap_err();
}
