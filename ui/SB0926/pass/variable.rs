use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_tag: usize) {}

#[ownership(no_secret_across_await)]
async fn sign(key: SecretBuf) {
    let tag = key.len();
    key.retire();
    send(tag).await;
}

fn main() {}
