// rustc: E0133
use secretbuf::__derive::Ownership;
use secretbuf::SecretBuf;

fn main() {
    let mut key = SecretBuf::zeroed(32);
    <SecretBuf as Ownership>::release_secrets(&mut key);
}
