use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(retires(key))]
fn check(key: SecretBuf) -> Result<(), Option<SecretBuf>> {
    if key.is_empty() {
        return Err(None);
    }
    Ok(())
}

fn main() {}
