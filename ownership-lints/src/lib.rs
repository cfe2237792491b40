//! Ownership facts on traits, and the compile-time checks that read them.

#![no_std]

mod types;

pub use types::*;
