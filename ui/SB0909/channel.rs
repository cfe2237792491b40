use secretbuf::SecretBuf;
use std::sync::mpsc;

fn main() {
    let (sender, receiver) = mpsc::channel();
    sender.send(SecretBuf::zeroed(32)).ok();
    std::thread::spawn(move || drop(receiver.recv()));
}
