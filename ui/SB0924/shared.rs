use secretbuf::ownership::ownership;

#[ownership(retires(key))]
fn finish(key: secretbuf::sync::Shared<secretbuf::sync::SecretBuf>) {
    drop(key);
}

fn main() {}
