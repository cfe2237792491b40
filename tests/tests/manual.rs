//! The manual's snippets are all tested, and its clippy setting works.

use secretbuf_tests::compiler::{Compiler, run, workspace};
use std::fs;
use std::process::Command;

#[test]
fn each_page_with_a_snippet_is_a_doc_test_and_in_the_readme() {
    let read = |path: &str| fs::read_to_string(workspace().join(path)).unwrap();
    let (tested, readme) = (read("tests/src/manual.rs"), read("README.md"));
    for entry in fs::read_dir(workspace().join("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().to_string_lossy());
        assert_eq!(
            read(&page).contains("```rust"),
            tested.contains(&page),
            "{page}"
        );
        assert!(readme.contains(&page), "{page}");
    }
}

#[test]
#[ignore = "needs clippy"]
fn the_clippy_setting_makes_each_exposure_need_a_reason() {
    let page = include_str!("../../docs/guarantees.md");
    let last_block = |language: &str| {
        page.rsplit(language)
            .next()
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    let (compiler, folder) = (
        Compiler::new(env!("CARGO_TARGET_TMPDIR")),
        tempfile::tempdir().unwrap(),
    );
    fs::write(folder.path().join("clippy.toml"), last_block("```toml")).unwrap();
    let clippy = |source: &str| {
        let mut clippy = Command::new("clippy-driver");
        clippy
            .env("CLIPPY_CONF_DIR", folder.path())
            .arg(compiler.save("exposures", source));
        clippy.args(compiler.extern_as("secretbuf", "secretbuf"));
        clippy.args([
            "--edition=2024",
            "--crate-type=lib",
            "--emit=metadata",
            "-Dwarnings",
            "--out-dir",
        ]);
        run(clippy.arg(folder.path()))
    };

    let snippet = last_block("```rust");
    clippy(snippet).unwrap_or_else(|errors| panic!("{errors}"));
    let no_reason = snippet.replace(", reason = \"the user asked to see the recovery code\"", "");
    assert!(
        clippy(&no_reason)
            .unwrap_err()
            .contains("without specifying a reason")
    );
    let every_way_out = include_str!("../../ui/SB0925/pass/every_way_out.rs");
    let errors = clippy(every_way_out).unwrap_err();
    assert_eq!(
        errors.matches("use of a disallowed method").count(),
        every_way_out.matches(" _ = ").count(),
        "{errors}"
    );
}
