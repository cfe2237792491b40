//! Facts about types: the [`Ownership`] trait, and the one classifier that finds them.

pub mod classifier;
mod collections;
pub mod custody;
mod facts;
mod field;
pub mod kind;
mod ownership;
mod plain;
pub mod proof;
mod tuples;
mod wrappers;

pub use facts::{Class, DropStyle, Facts};
pub use field::{Field, FieldOf, Releasing};
pub use ownership::Ownership;
