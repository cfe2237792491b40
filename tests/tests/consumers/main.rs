//! The examples give the published values, and leave no copy of a secret that they have retired.
//!
//! A scan finds every test's copies, so those that scan use random keys.

mod ed25519;
mod key_files;
mod service;
mod tls13;
mod x25519;

use secretbuf::SecretArray;
use secretbuf::testing::Residue;
use serde_json::Value;

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../../secretbuf/examples/service/main.rs"]
mod service_example;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../../secretbuf/examples/sign/main.rs"]
mod sign_example;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../../secretbuf/examples/tls13/main.rs"]
mod tls13_example;

fn bytes(hex: &Value) -> Vec<u8> {
    hex::decode(hex.as_str().expect("hex text")).unwrap()
}

fn secret(hex: &Value) -> SecretArray<32> {
    bytes(hex)[..].try_into().unwrap()
}

/// The label of each copy in memory. A live secret is one copy.
fn live_labels(residue: &Residue) -> Vec<String> {
    let report = residue.scan().unwrap();
    let mut labels = Vec::from_iter(report.findings().iter().map(|found| found.label.clone()));
    labels.sort();
    labels
}
