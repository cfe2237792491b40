//! One field of a type: its facts, and what to do with it.
//!
//! A field is classified once, in its owner's `FACTS`. The owner's drop finds the outcome there,
//! as a constant function pointer, which the compiler turns into a direct call.

use super::custody::{Answer, Custody};
use super::proof::Declared;
use super::{Facts, Ownership};
use core::fmt;
use core::marker::PhantomData;

/// A field of a struct, an enum's variant or a tuple.
#[derive(Clone, Copy)]
pub struct Field {
    variant: Option<&'static str>,
    name: &'static str,
    facts: Facts,
    pub(super) exclusive: bool,
    pub(super) always_live: bool,
    /// `None` unless the field owns a secret.
    actions: Option<Actions>,
}

/// The functions of `Ownership` for a field of some type `T`.
///
/// Each takes the address of a reference, because `T` may be unsized.
#[derive(Clone, Copy)]
struct Actions {
    /// Takes the address of a `&mut T`.
    release: unsafe fn(*mut ()),
    /// Takes the address of a `&T`.
    is_live: unsafe fn(*const ()) -> bool,
}

impl Field {
    /// A field of type `T`, with the facts that `Proof` gives.
    #[must_use]
    pub const fn new<T: Ownership<Proof> + ?Sized, Proof>(
        variant: Option<&'static str>,
        name: &'static str,
    ) -> Self {
        let actions = Actions {
            release: release::<T, Proof>,
            is_live: is_live::<T, Proof>,
        };
        let facts = T::FACTS;
        Self {
            variant,
            name,
            facts,
            exclusive: <T::Custody as Custody>::Exclusive::VALUE,
            always_live: <T::Custody as Custody>::AlwaysLive::VALUE,
            actions: if facts.is_secret() {
                Some(actions)
            } else {
                None
            },
        }
    }

    /// The variant that the field belongs to, in an enum.
    #[must_use]
    pub const fn variant(&self) -> Option<&'static str> {
        self.variant
    }

    /// The field's name without any `r#`, or its number.
    #[must_use]
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The facts of the field's type.
    #[must_use]
    pub const fn facts(&self) -> &Facts {
        &self.facts
    }
}

impl fmt::Debug for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Field")
            .field("variant", &self.variant)
            .field("name", &self.name)
            .field("facts", &self.facts)
            .finish_non_exhaustive()
    }
}

#[inline]
unsafe fn release<T: Ownership<Proof> + ?Sized, Proof>(place: *mut ()) {
    // SAFETY: `Releasing` passes the address of a `&mut T` that it was allowed to release.
    unsafe { T::release_secrets(*place.cast::<&mut T>()) }
}

#[inline]
unsafe fn is_live<T: Ownership<Proof> + ?Sized, Proof>(place: *const ()) -> bool {
    // SAFETY: `FieldOf::report` passes the address of a `&T`.
    T::holds_live_secret(unsafe { *place.cast::<&T>() })
}

/// Field number `INDEX` in the facts of `Owner`, which has the type `T`.
#[doc(hidden)]
pub struct FieldOf<Owner: ?Sized, const INDEX: usize, T: ?Sized, Proof = Declared>(
    PhantomData<(*const Owner, *const T, Proof)>,
);

impl<Owner: Ownership<Proof> + ?Sized, const INDEX: usize, T: ?Sized, Proof>
    FieldOf<Owner, INDEX, T, Proof>
{
    /// The field's name and facts.
    pub const FIELD: &'static Field = &Owner::FACTS.fields()[INDEX];
    const ACTIONS: Option<Actions> = Self::FIELD.actions;

    /// Releases the secrets of `field` when the result is dropped.
    ///
    /// # Safety
    ///
    /// Field `INDEX` was made for the type `T`. Once the result is dropped, `field` is only
    /// released again or dropped.
    #[inline]
    pub unsafe fn releasing(field: &mut T) -> Releasing<'_, Owner, INDEX, T, Proof> {
        Releasing(field, PhantomData)
    }

    /// Passes the field to `found` if it holds a live secret.
    ///
    /// # Safety
    ///
    /// Field `INDEX` was made for the type `T`.
    #[inline]
    pub unsafe fn report(field: &T, found: &mut dyn FnMut(&'static Field)) {
        if let Some(actions) = Self::ACTIONS {
            // SAFETY: the action was made for `T`, by the caller's promise.
            if unsafe { (actions.is_live)((&raw const field).cast()) } {
                found(Self::FIELD);
            }
        }
    }
}

/// Releases a field's secrets when dropped.
///
/// Locals are dropped last first, and all of them even if one panics. So one such local for each
/// field is the whole drop plan.
///
/// # Invariants
///
/// Those that the caller of [`FieldOf::releasing`] promised.
#[doc(hidden)]
pub struct Releasing<'a, Owner: Ownership<Proof> + ?Sized, const INDEX: usize, T: ?Sized, Proof>(
    &'a mut T,
    PhantomData<FieldOf<Owner, INDEX, T, Proof>>,
);

impl<Owner: Ownership<Proof> + ?Sized, const INDEX: usize, T: ?Sized, Proof> Drop
    for Releasing<'_, Owner, INDEX, T, Proof>
{
    #[inline]
    fn drop(&mut self) {
        if let Some(actions) = FieldOf::<Owner, INDEX, T, Proof>::ACTIONS {
            // SAFETY: by the invariants, the action was made for `T` and the field is not read again.
            unsafe { (actions.release)((&raw mut self.0).cast()) }
        }
    }
}
