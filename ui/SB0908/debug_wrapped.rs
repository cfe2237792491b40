use secretbuf::sync;

fn show(keys: &Option<(u32, sync::SecretArray<32>)>) {
    println!("{keys:?}");
}

fn main() {}
