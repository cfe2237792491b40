use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(forwards(outcome))]
fn relay(outcome: Result<(), SecretBuf>) -> Result<(), SecretBuf> {
    outcome
}

#[ownership(fresh)]
fn next(outcome: Result<(), SecretBuf>) -> Result<SecretBuf, SecretBuf> {
    relay(outcome).map_err(|old| old.duplicate_secret())?;
    Ok(SecretBuf::random(32))
}

fn main() {}
