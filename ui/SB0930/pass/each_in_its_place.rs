use secretbuf::{SecretBearing, SecretBuf};
use zeroize::Zeroizing;

#[derive(SecretBearing)]
#[secret(unordered, duplicate, redacted_debug, allow(Hash))]
struct Session {
    key: Option<SecretBuf>,
    #[secret(zeroize)]
    pin: Zeroizing<[u8; 4]>,
    #[secret(collection)]
    ring: Vec<SecretBuf>,
}

fn main() {
    let session = Session {
        key: None,
        pin: Zeroizing::new([1; 4]),
        ring: Vec::new(),
    };
    assert_eq!(session.duplicate_secret().live_fields(), ["pin"]);
}
