use secretbuf::ownership::ownership;
use secretbuf::{SecretArray, SecretBuf, SecretString};

#[ownership(no_declassify)]
fn all(mut buffer: SecretBuf, mut text: SecretString, mut array: SecretArray<4>) {
    _ = buffer.expose_secret();
    _ = buffer.expose_secret_mut();
    _ = buffer.declassify_byte(0);
    _ = buffer.declassify_copy();
    _ = text.expose_secret();
    _ = text.expose_secret_mut();
    _ = text.declassify_copy();
    _ = array.expose_secret();
    _ = array.expose_secret_mut();
    _ = array.declassify_byte(0);
    _ = array.declassify_copy();
}

fn main() {}
