use secretbuf::SecretBearing;
use secretbuf::ownership::assert_ownership;

#[derive(SecretBearing)]
enum Credential {
    Password(secretbuf::sync::SecretString),
    None,
}

assert_ownership!(Credential: !Send, drops(Password.0));

fn main() {}
