//! A multi-threaded service that checks HMACs, and reads its key ring again each second.
//!
//! ```text
//! echo '{"keys": [{"id": "first", "hex": "'$(openssl rand -hex 32)'"}]}' > keys.json
//! cargo run --release --example service -- keys.json 127.0.0.1:8080
//! ```

#![forbid(unsafe_code)]

pub mod app;
pub mod ring;

use ring::Ring;
use secretbuf::sync::Shared;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::watch;

fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("service: {error}");
    ExitCode::FAILURE
}

#[tokio::main]
async fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [file, address] = &arguments[..] else {
        return Err("usage: service KEYS.json ADDRESS:PORT".into());
    };
    let file = PathBuf::from(file);
    let (rings, keys) = watch::channel(Shared::new(Ring::load(&file)?));
    let listener = TcpListener::bind(&*address.to_string_lossy()).await?;
    println!("listening on {}", listener.local_addr()?);
    std::thread::spawn(move || follow(&file, &rings, Duration::from_secs(1)));
    Ok(axum::serve(listener, app::router(keys)).await?)
}

/// Reloads `file` until the service has gone. While the file is faulty, the last good ring stays.
pub fn follow(file: &Path, rings: &watch::Sender<Shared<Ring>>, interval: Duration) {
    let mut last_fault = None;
    while !rings.is_closed() {
        std::thread::sleep(interval);
        let fault = Ring::load(file)
            .map(|ring| rings.send_replace(Shared::new(ring)))
            .err();
        if let Some(new) = fault.as_ref().filter(|_| fault != last_fault) {
            eprintln!("service: keeping the current keys: {new}");
        }
        last_fault = fault;
    }
}
