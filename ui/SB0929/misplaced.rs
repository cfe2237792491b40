use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(fresh)]
struct Key(SecretBuf);

fn main() {}
