//! Facts about functions, and the questions that `#[ownership]` asks the compiler.
//!
//! The attribute sees only syntax. What depends on a type or on a callee it leaves as a question,
//! in code that is type-checked and never run. Each answer is the type [`Yes`] or [`No`], because
//! `cargo check` works out types in generic code, and not constants.
//!
//! Only generated code and `secretbuf` itself use this module.

#![forbid(unsafe_code)]

mod answer;
mod callee;
mod claims;
mod inert;
mod ladder;
pub mod messages;
pub mod role;
mod shape;
mod std_table;
mod summary;

pub use answer::{AsAnswer, No, Ty, Yes, at, never, tie, value};
pub use callee::{Pointer, callable, receiver, residual, same_item, settle};
pub use claims::drops;
pub use inert::Inert;
pub use shape::{denied, doubt, shape, thorough};
pub use std_table::{process, text, vec, vec_of};
pub use summary::{Call, Calling, Deferred, Immediate, NoSummary, Summary};

pub use crate::__std_function as std_function;
pub use crate::explanation::{Parameter, explain_function, explain_type};
pub use crate::{Class, Explanation, facts_of};

/// The traits whose methods generated code calls.
pub mod lookups {
    pub use super::callee::Named as _;
    pub use super::std_table::lookups::*;
}
