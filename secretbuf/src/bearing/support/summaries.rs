//! The ownership summaries of the methods that the derive writes.

#![forbid(unsafe_code)]

use ownership_lints::Ownership;
use ownership_lints::custody::Custody;
use ownership_lints::functions::role::{Forwarded, Lent};
use ownership_lints::functions::{AsAnswer, Call, Immediate, No, Summary, Yes, never};

type Generated<Role, Accounted = Yes> = Immediate<Summary<Call<Accounted, Yes>, Role>>;

/// The summary of `duplicate_secret`, which gives a second handle to a shared secret, not a new one.
pub type Duplicating<T> =
    Generated<Lent<No>, <<<T as Ownership>::Custody as Custody>::Exclusive as AsAnswer>::Answer>;

/// The summaries of the methods that every derived type has.
pub trait GeneratedMethods {
    /// The parts are the same owners as the whole.
    fn __ownership_into_parts(&self) -> Generated<Forwarded> {
        never()
    }

    /// The whole is the same owner as its parts.
    fn __ownership_from_parts(&self) -> Generated<Forwarded> {
        never()
    }

    /// It only looks.
    fn __ownership_live_fields(&self) -> Generated<Lent<No>> {
        never()
    }
}

impl<T: Ownership + ?Sized> GeneratedMethods for T {}
