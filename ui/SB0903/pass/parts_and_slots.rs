use secretbuf::{SecretBearing, SecretBuf, Slot};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
    receive: SecretBuf,
}

#[derive(SecretBearing)]
struct Handshake {
    early: Slot<SecretBuf>,
}

fn main() {
    let mut parts = Keys {
        send: SecretBuf::zeroed(32),
        receive: SecretBuf::zeroed(32),
    }
    .into_parts();
    drop(parts.send);
    parts.send = SecretBuf::zeroed(16);
    let KeysParts { send, .. } = Keys::from_parts(parts).into_parts();

    let mut handshake = Handshake {
        early: Slot::new(send),
    };
    assert_eq!(handshake.early.take().map(|key| key.len()), Some(16));
}
