use secretbuf::{SecretBearing, SecretBuf, Slot};

#[derive(SecretBearing)]
#[secret(on_drop = log_out)]
struct Login {
    key: SecretBuf,
}

fn log_out(login: &mut Login) {
    assert_eq!(login.key.expose_secret(), b"live");
}

#[derive(SecretBearing)]
struct Session {
    login: Slot<Login>,
}

fn main() {
    drop(Session {
        login: Slot::new(Login {
            key: SecretBuf::from(&b"live"[..]),
        }),
    });
}
