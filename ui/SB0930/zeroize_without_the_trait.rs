use secretbuf::SecretBearing;

struct Pin([u8; 4]);

#[derive(SecretBearing)]
struct Session {
    #[secret(zeroize)]
    pin: Pin,
}

fn main() {}
