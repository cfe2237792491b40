use secretbuf::{SecretBearing, SecretBuf, sync};

#[derive(SecretBearing)]
struct Keys {
    send: sync::SecretBuf,
}

fn main() {
    let keys = Keys {
        send: SecretBuf::zeroed(32).into_sync(),
    };
    let thread = std::thread::spawn(move || keys.into_parts().send.len());
    assert_eq!(thread.join().unwrap(), 32);
}
