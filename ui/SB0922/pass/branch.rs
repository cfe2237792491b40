use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh, retires(old), no_declassify)]
fn step(old: SecretBuf) -> SecretBuf {
    SecretBuf::random(old.len())
}

#[ownership(fresh)]
fn next(old: SecretBuf, is_due: bool) -> SecretBuf {
    let key = if is_due {
        step(old)
    } else {
        old.duplicate_secret()
    };
    key.into_local()
}

fn main() {}
