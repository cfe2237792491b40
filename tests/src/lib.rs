//! Support for the tests and benchmarks of secretbuf.

#[cfg(feature = "bench")]
pub mod bench;
pub mod compiler;
