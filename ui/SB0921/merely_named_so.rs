use secretbuf::SecretBearing;

struct SecretBuf(Vec<u8>);

#[derive(SecretBearing)]
struct Session {
    key: SecretBuf,
}

fn main() {}
