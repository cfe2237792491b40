use secretbuf::SecretBuf;
use secretbuf::ownership::assert_ownership;

struct Token(SecretBuf);
type Key = SecretBuf;

assert_ownership!(Key: secret);
assert_ownership!(&Key: view, !secret);
assert_ownership!(u64: copy, Send);
assert_ownership!(String: owned, !thread_bound);

fn main() {}
