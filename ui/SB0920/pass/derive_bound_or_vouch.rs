use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
}

#[derive(SecretBearing)]
struct Session<Transport: Send> {
    keys: Keys,
    transport: Transport,
    #[secret(plain)]
    on_close: Box<dyn Fn()>,
}

fn main() {
    let session = Session {
        keys: Keys {
            send: SecretBuf::zeroed(32),
        },
        transport: std::io::sink(),
        on_close: Box::new(|| ()),
    };
    assert_eq!(session.live_fields(), ["keys"]);
}
