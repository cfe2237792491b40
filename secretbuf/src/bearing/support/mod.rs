//! What the code of `#[derive(SecretBearing)]` calls. Not part of the API.

mod fields;
mod redact;
mod summaries;

pub use super::bans::*;
pub use super::duplicate::DuplicateSecret;
pub use super::foreign::WipeOnDrop;
pub use crate::__ban as ban;
pub use fields::*;
pub use ownership_lints::classifier::probe;
pub use ownership_lints::functions::never;
pub use ownership_lints::proof::Vouched;
pub use ownership_lints::{DropStyle, Facts, Field, FieldOf, Ownership, custody, kind};
pub use redact::*;
#[cfg(feature = "serde")]
pub use serde::{Serialize, Serializer};
pub use summaries::{Duplicating, GeneratedMethods};

use alloc::vec::Vec;
use ownership_lints::classifier::Classified;

/// The names of a value's live fields.
pub type Names = Vec<&'static str>;

/// Receives a value's live fields.
pub type Found<'a> = &'a mut dyn FnMut(&'static Field);

/// The body of `live_fields`.
pub fn live_fields<T: Ownership + ?Sized>(value: &T) -> Names {
    let mut names = Vec::new();
    T::each_live_field(value, &mut |field| names.push(field.name()));
    names
}

/// The facts of the `Parts` type of `Whole`.
#[must_use]
pub const fn parts_of<Whole: Ownership + ?Sized>() -> Facts {
    Facts::of_fields(Whole::FACTS.fields(), DropStyle::Parts)
}

/// Moves a field out of a value that is being taken apart.
///
/// # Safety
///
/// The field is never used or dropped again in its old place.
#[inline]
pub unsafe fn move_out<T>(field: &T) -> T {
    // SAFETY: a reference is valid for a read, and the caller leaves the value one owner.
    unsafe { core::ptr::read(field) }
}

/// Duplicates a field in the way that its class calls for.
#[inline]
pub fn duplicate<T: DuplicateSecret<Proof>, Proof>(_class: Classified<T, Proof>, field: &T) -> T {
    T::duplicate_secret(field)
}

/// Runs `hook` on the whole value, and then `release`, also if the hook panics.
///
/// # Safety
///
/// `release` may be called once on `value`.
#[inline]
pub unsafe fn drop_after_hook<T: ?Sized>(
    value: &mut T,
    hook: fn(&mut T),
    release: unsafe fn(&mut T),
) {
    struct Then<'a, T: ?Sized>(&'a mut T, unsafe fn(&mut T));

    impl<T: ?Sized> Drop for Then<'_, T> {
        #[inline]
        fn drop(&mut self) {
            // SAFETY: the promise of the function's caller.
            unsafe { (self.1)(self.0) }
        }
    }

    hook(Then(value, release).0);
}

/// Conflicts with a user's `Drop` on a `#[secret(unordered)]` type.
///
/// A type that holds such a value empties it first, so that `Drop` would see emptied secrets.
#[allow(non_camel_case_types)]
pub trait SB0932_NoOwnDrop_UseOnDropWithoutUnordered {}

#[allow(drop_bounds)]
impl<T: Drop + ?Sized> SB0932_NoOwnDrop_UseOnDropWithoutUnordered for T {}
