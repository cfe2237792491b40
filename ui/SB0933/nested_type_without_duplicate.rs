use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
    receive: SecretBuf,
}

#[derive(SecretBearing)]
#[secret(duplicate)]
struct Session {
    keys: Option<Keys>,
}

fn main() {}
