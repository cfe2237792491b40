struct Anywhere;

impl secretbuf::generic::Threading for Anywhere {}

fn main() {}
