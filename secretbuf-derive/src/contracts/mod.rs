//! `#[ownership]`, `assert_ownership!` and `explain!`.
//!
//! A function goes through these stages, which `item` drives:
//!
//! 1. `conditional` has the compiler decide each `#[cfg]`, and `macros` rewrites the macros that it
//!    knows as plain code. Both work on a copy of the body.
//! 2. `flow` follows the secrets through that copy. Each `finding` that it makes holds under a
//!    `condition`, which is built from `questions` about types and callees.
//! 3. `answers` writes the code with which the compiler evaluates those conditions, and `shadow`
//!    ties it to the copy's types. All of it is type-checked and none is compiled.
//! 4. `publish` writes the summary that callers read, and `outline` what `explain!` reads.

mod answers;
mod assertion;
mod attribute;
mod block;
mod condition;
mod conditional;
mod declare;
mod explain;
mod finding;
mod flow;
mod function;
mod item;
mod macros;
mod names;
mod options;
mod outline;
mod paths;
mod publish;
mod questions;
mod shadow;
mod signature;
mod syntax;

pub(crate) use assertion::assert_ownership;
pub(crate) use declare::declare;
pub(crate) use explain::explain;
pub(crate) use item::ownership;
