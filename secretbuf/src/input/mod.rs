//! Gets secrets in, and out as text, without a copy in ordinary memory.
//!
//! Each file adds constructors to the secret types. Only `os`, and `take_env`, which calls it, use
//! `unsafe`.

#![cfg_attr(
    not(feature = "std"),
    allow(
        dead_code,
        reason = "without `std`, only some features use the shared parts"
    )
)]

#[cfg(feature = "base64")]
mod base64;
#[cfg(any(feature = "hex", feature = "base64"))]
mod digits;
#[cfg(feature = "std")]
mod env;
mod error;
#[cfg(feature = "hex")]
mod hex;
#[cfg(feature = "std")]
mod line;
#[cfg(all(feature = "std", any(unix, windows)))]
mod os;
#[cfg(any(
    feature = "rand_core",
    all(feature = "random", any(unix, windows, target_os = "wasi"))
))]
mod random;
#[cfg(feature = "std")]
mod read;
#[cfg(feature = "tokio")]
mod read_async;
#[cfg(all(feature = "std", any(unix, windows)))]
mod take_env;
#[cfg(all(feature = "std", any(unix, windows)))]
mod terminal;
mod text;

pub(crate) mod exports {
    pub use super::error::{InputError, InputErrorKind, Position};
    #[cfg(feature = "std")]
    pub use super::read::READ_LIMIT;
}
