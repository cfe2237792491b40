use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
fn count(outcome: Result<u8, SecretBuf>) -> Result<u8, SecretBuf> {
    Result::map(outcome, |count| count + 1)
}

fn main() {}
