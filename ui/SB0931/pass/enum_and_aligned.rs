use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
enum Key {
    Bytes(SecretBuf),
    Handle(u64),
}

#[derive(SecretBearing)]
#[repr(C)]
struct Session {
    kind: u8,
    key: Key,
}

fn main() {
    let session = Session {
        kind: 0,
        key: Key::Handle(7),
    };
    assert!(session.live_fields().is_empty());
}
