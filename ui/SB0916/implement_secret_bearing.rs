use secretbuf::SecretBearing;

struct Key([u8; 32]);

impl SecretBearing for Key {}

fn main() {}
