use secretbuf::{SecretBearing, SecretString};

#[derive(Debug, SecretBearing)]
#[secret(allow(Debug))]
struct Config {
    password: SecretString,
}

fn main() {}
