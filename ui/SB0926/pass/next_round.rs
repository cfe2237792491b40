use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_tag: usize) {}

#[ownership(no_secret_across_await)]
async fn sign(rounds: usize) {
    for round in 0..rounds {
        send(round).await;
        SecretBuf::random(32).retire();
    }
}

fn main() {}
