use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Session {
    key: SecretBuf,
    on_close: Box<dyn Fn()>,
}

fn main() {}
