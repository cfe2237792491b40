use secretbuf::SecretString;

fn log_in(password: SecretString) {
    log::info!("logging in with {password}");
}

fn main() {}
