use secretbuf::ownership::ownership;
use secretbuf::{SecretBuf, Slot};

#[ownership(keeps(slot))]
fn length(slot: &mut Slot<SecretBuf>) -> usize {
    match slot.take() {
        Some(key) => key.len(),
        None => 0,
    }
}

fn main() {}
