use secretbuf::SecretString;

#[derive(Hash)]
struct CacheKey {
    token: SecretString,
}

fn main() {}
