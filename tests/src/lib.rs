//! Support for the tests and benchmarks of secretbuf.
