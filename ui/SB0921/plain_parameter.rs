use secretbuf::SecretBearing;

#[derive(SecretBearing)]
struct Session<Key: Send> {
    key: Key,
}

fn main() {}
