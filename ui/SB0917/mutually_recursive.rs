// rustc: E0391
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Even {
    key: SecretBuf,
    odd: Option<Box<Odd>>,
}

#[derive(SecretBearing)]
struct Odd {
    even: Option<Box<Even>>,
}

fn main() {}
