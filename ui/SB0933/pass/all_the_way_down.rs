use secretbuf::DuplicateSecret;
use secretbuf::{SecretBearing, SecretBuf};

#[derive(SecretBearing)]
#[secret(duplicate)]
struct Keys {
    send: SecretBuf,
}

#[derive(SecretBearing)]
#[secret(duplicate)]
struct Named<Key: SecretBearing + DuplicateSecret> {
    name: String,
    key: Option<Key>,
}

fn main() {
    let named = Named {
        name: "client".to_owned(),
        key: Some(Keys {
            send: SecretBuf::zeroed(32),
        }),
    };
    assert_eq!(named.duplicate_secret().live_fields(), ["key"]);
}
