use secretbuf::SecretString;

#[derive(Debug)]
struct Config {
    user: String,
    password: SecretString,
}

fn main() {}
