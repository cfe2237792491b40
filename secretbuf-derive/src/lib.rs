//! The procedural macros of `secretbuf`. Depend on that crate, which re-exports them.
