//! Pages from the OS: fenced by guard pages, kept out of dumps, and locked on request.

#[cfg(not(any(windows, all(unix, not(target_family = "wasm")))))]
mod plain;
#[cfg(all(unix, not(target_family = "wasm")))]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(not(any(windows, all(unix, not(target_family = "wasm")))))]
use plain as platform;
#[cfg(all(unix, not(target_family = "wasm")))]
use unix as platform;
#[cfg(windows)]
use windows as platform;

#[cfg(windows)]
pub(super) use platform::prepare;
pub(super) use platform::{HAS_GUARD_PAGES, Pages, page_size};
