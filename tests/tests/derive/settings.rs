//! The macros work, without a warning, in crates with strict or unusual settings.

use crate::COMPILER;
use secretbuf_tests::compiler::{run, rustc};
use std::process::Command;

const STRICT: &str = "//! A crate.\n#![no_std]\n#![forbid(unsafe_code, unused_must_use, clippy::unwrap_used)]\n\
    #![deny(warnings, missing_docs, unused_qualifications, rust_2018_idioms, unreachable_pub)]\n";

fn check(mut compiler: Command, name: &str, head: &str, edition: &str) -> Result<String, String> {
    let mut source = [head, include_str!("../../fixtures/derive/declarations.rs")].concat();
    // Without the prelude, `#[diagnostic]` cannot be named, and contracts need it.
    if !head.contains("no_implicit_prelude") {
        source += include_str!("../../fixtures/derive/contracts.rs");
    }
    compiler
        .arg(COMPILER.save(name, &source))
        .args(COMPILER.extern_as("secretbuf", "renamed"));
    compiler.args([
        "--crate-type=lib",
        "--emit=metadata",
        "--edition",
        edition,
        "-o",
    ]);
    run(compiler.arg(COMPILER.output(&format!("lib{name}.rmeta"))))
}

#[test]
fn each_edition_with_a_renamed_dependency_and_no_prelude() {
    for edition in ["2018", "2021", "2024"] {
        for head in [
            STRICT.to_owned(),
            format!("{STRICT}#![no_implicit_prelude]\n"),
        ] {
            check(rustc(), "strict", &head, edition)
                .unwrap_or_else(|errors| panic!("{edition}: {errors}"));
        }
    }
}

#[test]
#[ignore = "needs clippy"]
fn pedantic_clippy() {
    let head = format!("{STRICT}#![deny(clippy::all, clippy::pedantic)]\n");
    let clippy = |head: &str| check(Command::new("clippy-driver"), "pedantic", head, "2024");
    clippy(&head).unwrap_or_else(|errors| panic!("{errors}"));
    let control = clippy(&format!(
        "{head}/// A cast.\n#[must_use]\npub const fn cast(x: u64) -> u8 {{ x as u8 }}\n"
    ));
    assert!(control.unwrap_err().contains("cast_possible_truncation"));
}
