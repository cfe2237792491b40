use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

async fn send(_tag: usize) {}

macro_rules! flush {
    () => {
        send(0).await
    };
}

#[ownership(no_secret_across_await)]
async fn sign(key: SecretBuf) {
    key.retire();
    flush!();
}

fn main() {}
