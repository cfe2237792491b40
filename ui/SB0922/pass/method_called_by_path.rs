use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
fn count(outcome: Result<u8, SecretBuf>) -> Result<u8, SecretBuf> {
    match outcome {
        Ok(count) => Ok(count + 1),
        Err(key) => Err(key.duplicate_secret()),
    }
}

fn main() {}
