use secretbuf::ownership::assert_ownership;
use secretbuf::{SecretBearing, SecretString};

#[derive(SecretBearing)]
enum Credential {
    Password(SecretString),
    None,
}

assert_ownership!(Credential: !Send, drops(Password.0));

fn main() {}
