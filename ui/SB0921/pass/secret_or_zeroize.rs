use secretbuf::{SecretBearing, SecretString};

#[derive(SecretBearing)]
struct Session {
    user: String,
    password: SecretString,
}

#[derive(SecretBearing)]
struct Card {
    #[secret(zeroize)]
    pin: [u8; 4],
}

fn main() {
    assert_eq!(Card { pin: [1, 2, 3, 4] }.live_fields(), ["pin"]);
}
