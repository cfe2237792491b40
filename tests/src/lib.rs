//! Support for the tests and benchmarks of secretbuf.

pub mod annotated;
#[cfg(feature = "bench")]
pub mod bench;
pub mod child;
pub mod compiler;
#[cfg(doctest)]
mod manual;
#[cfg(unix)]
pub mod pty;
