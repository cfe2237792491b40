use secretbuf::SecretBuf;

fn check(key: SecretBuf, expected: SecretBuf) {
    assert_eq!(key, expected);
}

fn main() {}
