use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

type Lent<'a> = &'a SecretBuf;

#[derive(Clone, Copy)]
struct View<'a>(&'a SecretBuf);

#[ownership(fresh)]
#[allow(mismatched_lifetime_syntaxes, unknown_lints)]
fn by_alias(key: &SecretBuf) -> Lent {
    key.as_local()
}

#[ownership(fresh)]
#[allow(mismatched_lifetime_syntaxes, unknown_lints)]
fn wrapped(key: &SecretBuf) -> View {
    View(key)
}

fn main() {}
