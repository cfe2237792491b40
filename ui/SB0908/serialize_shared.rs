use secretbuf::sync;

#[derive(serde::Serialize)]
struct Config {
    password: sync::Shared<sync::SecretString>,
}

fn main() {}
