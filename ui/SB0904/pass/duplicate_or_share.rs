use secretbuf::{SecretBearing, SecretBuf, sync};

#[derive(SecretBearing)]
#[secret(duplicate, allow(Clone))]
struct Keys {
    send: SecretBuf,
}

impl Clone for Keys {
    fn clone(&self) -> Self {
        self.duplicate_secret()
    }
}

#[derive(Clone)]
struct Config {
    token: sync::Shared<sync::SecretString>,
}

fn main() {
    let keys = Keys {
        send: SecretBuf::zeroed(32),
    };
    assert!(keys.clone().send == keys.send);

    let config = Config {
        token: "hunter2".parse().unwrap(),
    };
    assert_eq!(config.clone().token, config.token);
}
