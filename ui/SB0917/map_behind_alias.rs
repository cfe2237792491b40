use secretbuf::{SecretBearing, sync};
use std::collections::HashMap;
use std::sync::Mutex;

type Tokens = Mutex<HashMap<String, (u64, sync::SecretString)>>;

#[derive(SecretBearing)]
struct Session {
    tokens: Tokens,
}

fn main() {}
