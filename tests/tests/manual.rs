//! The manual's snippets are all tested, and its clippy setting works.

use secretbuf_tests::compiler::{Compiler, run, workspace};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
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
fn the_architecture_lists_each_file_with_unsafe_code() {
    fn visit(folder: &Path, found: &mut BTreeSet<PathBuf>) {
        for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
            if path.is_dir() {
                visit(&path, found);
            } else if fs::read_to_string(&path)
                .unwrap()
                .lines()
                .any(has_unsafe_code)
            {
                found.insert(path);
            }
        }
    }
    fn has_unsafe_code(line: &str) -> bool {
        // A name such as `is_unsafe` is no keyword.
        let code = line.split("//").next().unwrap().replace("_unsafe", "");
        let uses = [" {", "(", " fn ", " impl", " trait ", " extern "];
        uses.iter()
            .any(|rest| code.contains(&format!("unsafe{rest}")))
    }

    let mut found = BTreeSet::new();
    for package in ["secretbuf", "secretbuf-derive", "ownership-lints"] {
        visit(&workspace().join(package).join("src"), &mut found);
    }
    let page = include_str!("../../docs/architecture.md");
    let rows = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let listed = rows.filter(|it| it.contains("/src/") && it.ends_with(".rs"));
    assert_eq!(found, listed.map(|it| workspace().join(it)).collect());
    assert!(found.len() <= 20);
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
