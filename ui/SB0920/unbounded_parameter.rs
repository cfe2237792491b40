use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Session<Transport> {
    key: SecretBuf,
    transport: Transport,
}

fn main() {}
