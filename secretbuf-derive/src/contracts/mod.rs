//! `#[ownership]`, `assert_ownership!` and `explain!`.
//!
//! A function goes through these stages:
//!
//! 1. `desugar` rewrites std's macros in a copy of the body.
//! 2. `flow` follows each value through that copy.
//! 3. `checks` turns what it found into errors, each under a condition on types and callees.
//! 4. `lookups` and `answers` write the code with which the compiler evaluates those conditions, and
//!    `shadow` ties it to the copy's types. All of it is type-checked and none is compiled.
//! 5. `publish` writes the summary that callers read.

mod answers;
mod assertion;
mod attribute;
mod checks;
mod declare;
mod desugar;
mod explain;
mod flow;
mod guard;
mod item;
mod lookups;
mod publish;
mod questions;
mod shadow;
mod signature;

pub(crate) use assertion::assert_ownership;
pub(crate) use declare::declare;
pub(crate) use explain::explain;
pub(crate) use item::ownership;
