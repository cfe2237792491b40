use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_tag: usize) {}

#[ownership(no_secret_across_await)]
async fn sign() {
    send(SecretBuf::random(32).len()).await;
}

fn main() {}
