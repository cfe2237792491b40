//! The attribute changes no behaviour and no instruction.

use crate::{COMPILER, fixture};
use secretbuf_tests::compiler::run;
use std::fs;

#[test]
fn results_drop_order_future_sizes_and_send_are_the_same() {
    let output = |name: &str, flags: &[&str]| {
        COMPILER
            .build_and_run(name, &fixture("ordinary.rs"), flags)
            .unwrap_or_else(|errors| panic!("{errors}"))
    };
    let plain = output("ordinary_plain", &[]);
    assert_eq!(output("ordinary_checked", &["--cfg=checked"]), plain);
    assert!(plain.contains("send true false"), "{plain}");
    assert!(plain.contains("order [16, 16, 32, 96, 112, "), "{plain}");
}

#[test]
fn the_optimized_code_is_the_same() {
    let source = fs::read_to_string(fixture("ordinary.rs")).unwrap();
    let plain = instructions(&source, &[]);
    assert!(plain.len() > 1000);
    assert!(instructions(&source, &["--cfg=checked"]) == plain);
    assert!(
        instructions(&source.replace("^ 0x5c", "^ 0x36"), &[]) != plain,
        "the control"
    );
}

/// Each function's instructions. Names hold hashes, so they are left out and the order is by content.
fn instructions(source: &str, flags: &[&str]) -> Vec<String> {
    let (path, listing) = (
        COMPILER.save("ordinary", source),
        COMPILER.output("ordinary.s"),
    );
    let mut rustc = COMPILER.command(&path);
    rustc
        .args(flags)
        .args(["-Copt-level=3", "-Ccodegen-units=1", "--emit=asm", "-o"]);
    run(rustc.arg(&listing)).unwrap_or_else(|errors| panic!("{errors}"));
    let listing = fs::read_to_string(listing).unwrap();
    let function = |text: &str| {
        let lines = text
            .lines()
            .filter(|line| line.starts_with('\t') && !line.starts_with("\t."));
        let is_name = |word: &str| word.len() > 24 || word.contains(['.', '_', 'L']);
        lines
            .map(|line| {
                line.split_whitespace()
                    .filter(|word| !is_name(word))
                    .collect()
            })
            .collect()
    };
    let mut functions: Vec<Vec<String>> = listing
        .split("\t.p2align\t4\n\t.type")
        .map(function)
        .collect();
    functions.sort();
    functions.concat()
}
