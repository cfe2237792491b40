use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

struct Label(String);

#[ownership(fresh)]
fn generate(label: Label) -> (Label, SecretBuf) {
    (label, SecretBuf::random(32))
}

fn main() {}
