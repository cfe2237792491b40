use secretbuf::sync;

fn main() {
    let _password = sync::Shared::new(String::from("hunter2"));
}
