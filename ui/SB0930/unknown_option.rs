use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Session {
    key: SecretBuf,
    #[secret(plian)]
    on_close: Box<dyn Fn()>,
}

fn uses_add_no_error(session: Session) -> SecretBuf {
    session.live_fields();
    session.into_parts().key
}

fn main() {}
