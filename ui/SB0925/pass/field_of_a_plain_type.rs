use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[derive(Clone, Copy)]
struct Context<'a> {
    key: &'a SecretBuf,
}

#[ownership(no_declassify)]
fn first(context: &Context<'_>) -> u8 {
    context.key.with_secret(|bytes| bytes[0])
}

fn main() {}
