use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(forwards(key))]
fn choose(key: SecretBuf, spare: SecretBuf, is_ready: bool) -> SecretBuf {
    if is_ready { key } else { spare }
}

fn main() {}
