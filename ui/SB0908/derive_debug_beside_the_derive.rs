use secretbuf::{SecretBearing, SecretString};

#[derive(Debug, SecretBearing)]
struct Config {
    user: String,
    password: SecretString,
}

fn main() {}
