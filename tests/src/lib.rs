//! Support for the tests and benchmarks of secretbuf.

#[cfg(feature = "bench")]
pub mod bench;
pub mod child;
pub mod compiler;
#[cfg(doctest)]
mod manual;
#[cfg(unix)]
pub mod pty;
