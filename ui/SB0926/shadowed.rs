use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_tag: usize) {}

#[ownership(no_secret_across_await)]
async fn sign() {
    let key = SecretBuf::random(32);
    let key = key.len();
    send(key).await;
}

fn main() {}
