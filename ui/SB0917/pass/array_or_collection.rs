use secretbuf::{SecretBearing, SecretBuf, Slot};

#[derive(SecretBearing)]
struct Session {
    recent: [Slot<SecretBuf>; 2],
    #[secret(collection)]
    ring: Vec<SecretBuf>,
}

fn main() {
    let session = Session {
        recent: [Slot::empty(), Slot::empty()],
        ring: vec![SecretBuf::zeroed(32)],
    };
    assert_eq!(session.live_fields(), ["ring"]);
}
