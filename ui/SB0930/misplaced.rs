use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
#[secret(plain)]
enum State<#[secret(plain)] T> {
    #[secret(zeroize)]
    Open(SecretBuf, T),
    Closed(#[secret(unordered)] SecretBuf),
}

fn main() {}
