use secretbuf::SecretBearing;

#[derive(SecretBearing)]
#[secret(duplicate, allow(Debug))]
#[secret(duplicate, allow(Debug))]
struct Session {
    #[secret(plain, zeroize)]
    pin: [u8; 4],
}

fn main() {}
