use secretbuf::SecretBearing;
use secretbuf::ownership::ownership;

#[derive(SecretBearing)]
#[secret(duplicate)]
struct Config {
    key: secretbuf::sync::SecretBuf,
}

#[ownership(fresh)]
fn copy(config: &Config) -> Config {
    config.duplicate_secret()
}

fn main() {}
