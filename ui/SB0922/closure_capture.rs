use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
fn signer(key: SecretBuf) -> impl Fn(u8) -> u8 {
    move |message| key.with_secret(|bytes| bytes[0] ^ message)
}

fn main() {}
