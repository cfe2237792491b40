use secretbuf::ownership::ownership;

trait Ratchet {
    #[ownership(fresh, retires(self))]
    fn next(self) -> Self;
}

#[ownership(fresh)]
fn advance<R: Ratchet>(state: R, is_due: bool) -> R {
    if is_due {
        state.next().next()
    } else {
        state.next()
    }
}

fn main() {}
