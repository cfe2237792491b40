//! Facts about functions, and the questions that `#[ownership]` asks the compiler.
//!
//! The attribute sees only syntax. What depends on a type or on a callee it leaves as a question,
//! in code that is type-checked and never run. Each answer is the type [`Yes`] or [`No`], because
//! `cargo check` works out types in generic code, and not constants.
//!
//! Only generated code and `secretbuf` itself use this module.

#![forbid(unsafe_code)]

mod answer;
mod bytes;
mod callee;
mod claims;
mod ladder;
pub mod messages;
mod outline;
pub mod role;
mod shape;
pub mod stand_ins;
mod std_table;
pub mod summary;

pub use answer::{Ty, at, never, of, returning, tie, value};
pub use callee::{NoType, Pointer, against};
pub use claims::drops;
pub use ladder::{open, pair};
pub use outline::{Outline, outline};
pub use role::*;
pub use shape::{HasPlainField, field, sift};
pub use summary::*;

pub use crate::__outline_of_call as outline_of_call;
pub use crate::custody::{No, Yes};
pub use crate::explanation::explain_type;
pub use crate::{__explain_outline as explain_outline, __std_function as std_function};
pub use crate::{__summaries as summaries, Class, Explanation, facts_of};
pub use std_table::lookups;
