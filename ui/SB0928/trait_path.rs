// rustc: E0782

use secretbuf::ownership::ownership;

trait Wipe {
    #[ownership(retires(self))]
    fn wipe(self);
}

#[ownership(retires(key))]
fn finish<K: Wipe>(key: K) {
    Wipe::wipe(key);
}

fn main() {}
