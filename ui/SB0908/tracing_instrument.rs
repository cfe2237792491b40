use secretbuf::SecretString;

#[tracing::instrument]
fn log_in(user: &str, password: &SecretString) {}

fn main() {}
