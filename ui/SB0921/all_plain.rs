use secretbuf::SecretBearing;

#[derive(SecretBearing)]
struct Session {
    user: String,
    password: String,
}

fn main() {}
