use secretbuf::SecretBearing;

#[derive(SecretBearing)]
struct Unit;

#[derive(SecretBearing)]
enum Never {}

fn main() {}
