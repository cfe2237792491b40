use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
#[secret(duplicate)]
struct Session {
    key: SecretBuf,
    socket: std::net::TcpStream,
}

fn main() {}
