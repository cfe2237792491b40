use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
fn count(outcome: Result<u8, SecretBuf>) -> Result<u8, SecretBuf> {
    outcome.map_err(|key| key.duplicate_secret())
}

fn main() {}
