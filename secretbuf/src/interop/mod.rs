//! Other crates' traits for the secret types, each behind the feature of its name.

#![forbid(unsafe_code)]

#[cfg(feature = "secrecy")]
mod secrecy;
#[cfg(feature = "serde")]
pub mod serde;
#[cfg(feature = "subtle")]
mod subtle;
