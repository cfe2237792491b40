use secretbuf::ownership::ownership;
use secretbuf::{SecretBearing, SecretBuf, Slot};

#[derive(SecretBearing)]
struct Session {
    early: Slot<SecretBuf>,
    traffic: SecretBuf,
}

#[ownership(no_declassify)]
impl Session {
    #[ownership(retires(self.early))]
    fn finish(&mut self, is_accepted: bool) -> bool {
        self.early.retire();
        is_accepted
    }
}

fn main() {}
