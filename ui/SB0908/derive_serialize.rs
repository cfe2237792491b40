use secretbuf::SecretString;

#[derive(serde::Serialize)]
struct Config {
    user: String,
    password: SecretString,
}

fn main() {}
