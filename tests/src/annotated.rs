//! Copies of other people's crates, with `#[ownership]` on every function.
//!
//! The crates are those that the workspace depends on, at its locked versions.

use crate::compiler::{package, run, workspace};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use syn::spanned::Spanned as _;
use syn::visit::{self, Visit};

/// A copy of one crate, and a package that depends on it.
pub struct AnnotatedCrate {
    original: PathBuf,
    copy: PathBuf,
    user: PathBuf,
    dependency: String,
}

impl AnnotatedCrate {
    /// Finds the crate `name`. `scratch` is `env!("CARGO_TARGET_TMPDIR")`.
    pub fn new(scratch: &str, name: &str, features: &[&str]) -> Self {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "metadata",
            "--format-version=1",
            "--all-features",
            "--locked",
        ]);
        let metadata = run(cargo.current_dir(workspace())).unwrap_or_else(|it| panic!("{it}"));
        let metadata: Value = serde_json::from_str(&metadata).expect("cargo prints JSON");
        let packages = metadata["packages"].as_array().expect("a list");
        let found = packages.iter().rfind(|it| it["name"] == name);
        let manifest = found.and_then(|it| it["manifest_path"].as_str());
        let directory = Path::new(scratch).join("annotated");
        Self {
            original: Path::new(manifest.expect("a dependency")).with_file_name(""),
            copy: directory.join(name),
            user: directory.join("user"),
            dependency: format!(
                "{name} = {{ path = '../{name}', default-features = false, features = {features:?} }}"
            ),
        }
    }

    /// Writes the copy with these words in each attribute or, for `None`, with no attribute.
    ///
    /// Returns a `cargo check` for it.
    pub fn checker(&self, words: Option<&str>) -> Command {
        copy(&self.original, &self.copy, words);
        let secretbuf = toml::Value::from(workspace().join("secretbuf").display().to_string());
        let manifest = fs::read_to_string(self.original.join("Cargo.toml")).expect("the manifest");
        let manifest = format!("{manifest}\n[dependencies.secretbuf]\npath = {secretbuf}\n");
        fs::write(self.copy.join("Cargo.toml"), manifest).expect("the manifest");
        package(&self.user, &[], &self.dependency, "check")
    }

    /// Makes the next check start afresh on this crate, and on no other.
    pub fn forget_checks(&self) {
        _ = fs::remove_dir_all(self.user.join("target/debug/incremental"));
    }
}

fn copy(from: &Path, to: &Path, words: Option<&str>) {
    fs::create_dir_all(to).expect("a folder of the copy");
    for entry in fs::read_dir(from).expect("a folder of the crate") {
        let from = entry.expect("an entry").path();
        let to = to.join(from.file_name().expect("a name"));
        if from.is_dir() {
            copy(&from, &to, words);
        } else if from.extension().is_some_and(|it| it == "rs") && !from.ends_with("build.rs") {
            let source = fs::read_to_string(&from).expect("a source file");
            let source = words.map_or_else(|| source.clone(), |it| annotate(&source, it));
            fs::write(to, source).expect("a source file of the copy");
        } else {
            fs::copy(&from, to).expect("a file of the copy");
        }
    }
}

/// `source` with `#[ownership(words)]` on each function and impl block. Its lines keep their numbers.
pub fn annotate(source: &str, words: &str) -> String {
    let mut starts = Starts(Vec::new());
    // A file for `include!` may hold an expression.
    if let Ok(file) = syn::parse_file(source) {
        starts.visit_file(&file);
    }
    let mut annotated = source.to_owned();
    for (start, option) in starts.0.into_iter().rev() {
        let attribute = format!("#[::secretbuf::ownership::ownership({option}{words})] ");
        annotated.insert_str(start, &attribute);
    }
    annotated
}

/// Where each attribute goes, and the option that it needs there.
struct Starts(Vec<(usize, &'static str)>);

impl Visit<'_> for Starts {
    fn visit_item(&mut self, item: &syn::Item) {
        if matches!(item, syn::Item::Fn(_) | syn::Item::Impl(_)) {
            self.0.push((item.span().byte_range().start, ""));
        }
        visit::visit_item(self, item);
    }

    fn visit_trait_item_fn(&mut self, method: &syn::TraitItemFn) {
        if method.default.is_some() {
            let start = method.span().byte_range().start;
            self.0.push((start, "unpublished, "));
        }
        visit::visit_trait_item_fn(self, method);
    }
}
