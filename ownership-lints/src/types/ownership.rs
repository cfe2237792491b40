//! The trait on which every fact about a type stands.

use super::custody::Custody;
use super::kind::Kind;
use super::proof::Declared;
use super::{Facts, Field};

/// What a type owns, and how its secrets are dropped.
///
/// The secret types implement it, `#[derive(SecretBearing)]` implements it, and std's wrappers
/// pass it on. `Proof` says how the facts are known: every other type has them under one of the
/// markers in [`proof`](crate::proof), and [`facts_of!`](crate::facts_of) finds the right one.
///
/// # Safety
///
/// After [`release_secrets`](Self::release_secrets), neither a second release nor the drop of the
/// value may run code that can read a secret which the release emptied, and no other handle may
/// reach one.
#[diagnostic::on_unimplemented(
    message = "SB0916: `{Self}` is not a secret-bearing type",
    label = "not known to hold a secret",
    note = "put `#[derive(SecretBearing)]` on the type: the trait cannot be implemented by hand"
)]
pub unsafe trait Ownership<Proof = Declared> {
    /// The class as a type, for checks that must also speak in generic code.
    type Kind: Kind;

    /// How firmly the type holds its secrets.
    type Custody: Custody;

    /// The class, the thread-boundness, the fields and the drop plan.
    const FACTS: Facts;

    /// Wipes the secrets now, last first, and leaves the drop nothing to wipe.
    ///
    /// Does nothing where only the drop itself may do that.
    ///
    /// # Safety
    ///
    /// Afterwards, also if it panics, the value is only released again or dropped.
    #[doc(hidden)]
    #[inline]
    unsafe fn release_secrets(_this: &mut Self) {}

    /// Reports each field of the current variant that holds a live secret.
    #[doc(hidden)]
    #[inline]
    fn each_live_field(_this: &Self, _found: &mut dyn FnMut(&'static Field)) {}

    /// Whether the value holds a secret now.
    #[doc(hidden)]
    fn holds_live_secret(this: &Self) -> bool {
        let mut any = false;
        Self::each_live_field(this, &mut |_| any = true);
        any
    }
}
