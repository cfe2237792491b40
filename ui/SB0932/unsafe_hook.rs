// rustc: E0133
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
#[secret(on_drop = log_out)]
struct Login {
    key: SecretBuf,
}

unsafe fn log_out(_: &mut Login) {}

fn main() {}
