use secretbuf::SecretBuf;
use secretbuf::ownership::explain;

fn finish(_key: SecretBuf) {}

fn main() {
    assert_eq!(explain!(finish).line(), "fn finish");
}
