use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh, retires(old), no_declassify)]
fn step(old: SecretBuf) -> SecretBuf {
    SecretBuf::random(old.len())
}

#[ownership(fresh)]
fn skip(key: SecretBuf, steps: u32) -> SecretBuf {
    match steps {
        0 => key,
        _ => skip(step(key), steps - 1),
    }
}

fn main() {}
