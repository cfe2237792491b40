use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(no_declassify)]
fn notify(key: &SecretBuf, callback: impl Fn(&SecretBuf)) {
    callback(key);
}

fn main() {}
