use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh, retires(old), no_declassify)]
fn step(old: SecretBuf) -> SecretBuf {
    SecretBuf::random(old.len())
}

enum Source {
    Stored(SecretBuf),
    Random { len: usize },
}

#[ownership(fresh)]
fn next(source: Source) -> SecretBuf {
    match source {
        Source::Stored(key) => step(key),
        Source::Random { len } => SecretBuf::random(len),
    }
}

fn main() {}
