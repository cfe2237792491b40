use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_tag: usize) {}

#[ownership(no_secret_across_await)]
async fn sign(_: SecretBuf) {
    send(0).await;
}

fn main() {}
