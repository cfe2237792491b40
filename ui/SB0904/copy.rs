// rustc: E0204
use secretbuf::SecretArray;

struct Key(SecretArray<32>);

impl Clone for Key {
    fn clone(&self) -> Self {
        Self(self.0.duplicate_secret())
    }
}

impl Copy for Key {}

fn main() {}
