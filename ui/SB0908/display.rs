use secretbuf::SecretString;

fn main() {
    let password = SecretString::from("hunter2");
    println!("{password}");
}
