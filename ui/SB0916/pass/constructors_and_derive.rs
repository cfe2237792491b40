use secretbuf::{SecretArray, SecretBearing, sync};

#[derive(SecretBearing)]
struct Key(SecretArray<32>);

fn main() {
    let key = sync::Shared::new(Key(SecretArray::from(&mut [7; 32])));
    assert_eq!(key.0.expose_secret()[0], 7);
}
