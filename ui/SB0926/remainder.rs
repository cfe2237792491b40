use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    key: SecretBuf,
    iv: SecretBuf,
}

async fn send(_tag: usize) {}

#[ownership(no_secret_across_await)]
async fn sign(keys: Keys) {
    let parts = keys.into_parts();
    parts.key.retire();
    send(0).await;
}

fn main() {}
