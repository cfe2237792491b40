use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
struct Keys {
    send: SecretBuf,
    receive: SecretBuf,
}

fn serve(keys: Keys) {
    std::thread::spawn(move || drop(keys));
}

fn main() {}
