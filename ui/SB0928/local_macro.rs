use secretbuf::SecretBuf;
use secretbuf::ownership::ownership;

#[ownership(retires(key))]
fn finish(key: SecretBuf) {
    macro_rules! done {
        () => {
            drop(key)
        };
    }
    done!();
}

fn main() {}
