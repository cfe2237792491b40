//! Ownership contracts: against what functions really do, and against the same code without them.

mod comparison;
mod explanations;
mod generator;
mod real_crates;
mod sample;
mod unchanged;
mod verdicts;

use secretbuf_tests::compiler::{self, Compiler};
use std::path::PathBuf;
use std::sync::LazyLock;

static COMPILER: LazyLock<Compiler> = LazyLock::new(|| Compiler::new(env!("CARGO_TARGET_TMPDIR")));

fn fixture(name: &str) -> PathBuf {
    compiler::workspace()
        .join("tests/fixtures/contracts")
        .join(name)
}
