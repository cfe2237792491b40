//! What the code of `#[derive(SecretBearing)]` calls. Not part of the API.

mod fields;
mod own_impls;
mod redact;
mod rules;
mod summaries;
mod zeroizing;

pub use super::bans::*;
pub use super::duplicate::{Cloned, DuplicateSecret};
pub use super::foreign::{Destructor, DropProbe, WipeOnDrop, foreign_part};
pub use fields::*;
pub use own_impls::{NoOwnImpl, OwnImpl};
pub use ownership_lints::classifier::Quick;
pub use ownership_lints::description::{Depth, FieldList, Full, PartsOf, Unexplored};
pub use ownership_lints::functions::{HasPlainField, never};
pub use ownership_lints::{
    DropStyle, Field, Ownership, Release, StartingAt, Visitor, custody, kind,
};
pub use redact::*;
pub use rules::SB0932_NoOwnDrop_UseOnDropWithoutUnordered;
pub use summaries::{Duplicating, lookups};
pub use zeroize::{Zeroize, ZeroizeOnDrop};
pub use zeroizing::zeroize;

use alloc::vec::Vec;
use core::marker::PhantomData;
use ownership_lints::classifier::Classified;

/// The names of a value's live fields.
pub type Names = Vec<&'static str>;

/// The body of `live_fields`.
pub fn live_fields<T: Ownership + ?Sized>(value: &T) -> Names {
    let mut names = Vec::new();
    T::each_live_field(value, &mut |field| names.push(field.name()));
    names
}

/// The field of `Owner` that has the number `index`.
#[inline]
#[must_use]
pub const fn entry<Owner: Ownership + ?Sized>(index: usize) -> &'static Field {
    &Owner::FACTS.fields()[index]
}

/// A pointer to `field`, which lies in `*whole`, with the rights of `whole` and not of the reference.
#[inline]
pub fn within<Whole, T>(whole: *mut Whole, field: &T) -> *mut T {
    whole.with_addr(core::ptr::from_ref(field).addr()).cast()
}

/// Compiles only if `value` has just that type. The value comes first, so that it is not coerced.
pub const fn has_type<T: ?Sized>(_value: &T, _type: PhantomData<T>) {}

/// Duplicates a field in the way that its class calls for.
#[inline]
pub fn duplicate<T: DuplicateSecret<Proof>, Proof>(_class: Classified<T, Proof>, field: &T) -> T {
    T::duplicate_secret(field)
}

/// Runs `hook` on the whole value, and then `release`, also if the hook panics.
#[inline]
pub fn drop_after_hook<T: ?Sized>(value: &mut T, hook: fn(&mut T), release: fn(&mut T)) {
    struct Then<'a, T: ?Sized>(&'a mut T, fn(&mut T));

    impl<T: ?Sized> Drop for Then<'_, T> {
        #[inline]
        fn drop(&mut self) {
            (self.1)(self.0);
        }
    }

    hook(Then(value, release).0);
}
