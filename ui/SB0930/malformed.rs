use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
#[secret(duplicate = true, on_drop = "close", allow, crate)]
struct Session {
    #[secret]
    key: SecretBuf,
    #[secret("plain")]
    user: String,
}

fn main() {}
