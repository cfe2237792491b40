//! Checks for your own tests: that no copy of a key is left ([`Residue`]), that each secret is
//! wiped, and when ([`record_wipes`]), and that two are equal ([`assert_secret_eq!`]).

mod equality;
mod residue;
mod wipes;

#[doc(inline)]
pub use crate::__assert_secret_eq as assert_secret_eq;
#[doc(hidden)]
pub use equality::assert_equal;
pub use residue::{Finding, Place, Report, Residue};
pub use wipes::{Wipe, WipeRecorder, record_wipes};
