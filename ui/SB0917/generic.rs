use secretbuf::SecretBearing;

#[derive(SecretBearing)]
struct Ring<Key: SecretBearing> {
    keys: Vec<Key>,
}

fn main() {}
