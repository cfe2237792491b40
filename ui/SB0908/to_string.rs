use secretbuf::SecretString;

fn main() {
    let password = SecretString::from("hunter2");
    let _text = password.to_string();
}
