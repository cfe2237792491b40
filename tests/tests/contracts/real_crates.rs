//! Other people's crates, with the attribute on every function.
//!
//! Their contracts are mostly false. What counts is that each error is one of ours.

use secretbuf_tests::annotated::AnnotatedCrate;
use secretbuf_tests::compiler::run;

const ALL: &str = "fresh, no_declassify, no_secret_across_await";

#[test]
#[ignore = "takes a minute"]
fn valid_code_gets_no_error_of_the_compiler_s_own() {
    let crates: [(&str, &[&str], &str); 3] = [
        ("ed25519-dalek", &["alloc", "zeroize"], ALL),
        ("jsonwebtoken", &[], ALL),
        ("rustls", &["std", "tls12"], "no_declassify"),
    ];
    for (name, features, contracts) in crates {
        assert_eq!(errors(name, features, ""), [""; 0], "{name}");
        let mut errors = errors(name, features, contracts);
        assert!(!errors.is_empty(), "{name} has not been checked");
        errors.retain(|it| !it.contains("SB09"));
        assert_eq!(errors, [""; 0], "{name}");
    }
    // The control: a path that leads nowhere.
    let broken = errors("rustls", &["std", "tls12"], "crate = missing");
    assert!(broken.iter().any(|it| !it.contains("SB09")));
}

fn errors(name: &str, features: &[&str], words: &str) -> Vec<String> {
    let annotated = AnnotatedCrate::new(env!("CARGO_TARGET_TMPDIR"), name, features);
    let mut cargo = annotated.checker(Some(words));
    let output = run(cargo
        .arg("--message-format=short")
        .env("CARGO_INCREMENTAL", "0"));
    let is_error = |line: &&str| line.starts_with("error") || line.contains(": error");
    let is_summary = |line: &&str| line.starts_with("error: could not compile");
    let lines = output.err().unwrap_or_default();
    lines
        .lines()
        .filter(|it| is_error(it) && !is_summary(it))
        .map(Into::into)
        .collect()
}
