use secretbuf::SecretBearing;

#[derive(SecretBearing)]
#[secret(duplicate)]
struct Named<Key: SecretBearing> {
    key: Key,
}

fn main() {}
