use secretbuf::SecretBearing;

#[derive(SecretBearing)]
struct Session {
    #[secret(collection)]
    key: Vec<u8>,
}

fn main() {}
