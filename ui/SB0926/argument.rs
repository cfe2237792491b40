use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_key: SecretBuf) {}

#[ownership(no_secret_across_await)]
async fn sign(key: &SecretBuf) {
    send(key.duplicate_secret()).await;
}

fn main() {}
