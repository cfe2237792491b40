//! Checks for your own tests.

mod wipes;

pub use wipes::{Wipe, WipeRecorder, record_wipes};
