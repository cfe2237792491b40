use secretbuf::sync;

#[derive(Clone)]
struct Config {
    token: sync::SecretString,
}

fn main() {}
