use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_tag: usize) {}

#[ownership(no_secret_across_await)]
async fn sign(rounds: usize) {
    let mut last = None;
    for round in 0..rounds {
        send(round).await;
        last.replace(SecretBuf::random(32));
    }
}

fn main() {}
