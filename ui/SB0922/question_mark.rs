use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(forwards(outcome))]
fn relay(outcome: Result<(), SecretBuf>) -> Result<(), SecretBuf> {
    outcome
}

#[ownership(fresh)]
fn next(outcome: Result<(), SecretBuf>) -> Result<SecretBuf, SecretBuf> {
    relay(outcome)?;
    Ok(SecretBuf::random(32))
}

fn main() {}
