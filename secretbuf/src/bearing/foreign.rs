//! Foreign secrets: fields marked `#[secret(zeroize)]`.

use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};
use ownership_lints::proof::{WipedBy, Wiper};
use ownership_lints::{Facts, Ownership, custody, kind};
use zeroize::{Zeroize, ZeroizeOnDrop};

/// Wipes through `Zeroize`.
pub enum Zeroizer {}

impl<T: Zeroize + ?Sized> Wiper<T> for Zeroizer {
    #[inline]
    fn wipe(value: &mut T) {
        value.zeroize();
    }
}

/// A `#[secret(zeroize)]` field inside a `Parts` type, which has no `Drop` to wipe it.
///
/// The value lies inline, so each move of it can leave a copy behind.
pub struct WipeOnDrop<T: Zeroize>(T);

impl<T: Zeroize> WipeOnDrop<T> {
    /// Wipes `value` when the result is dropped.
    #[inline]
    #[must_use]
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    /// The value, which is now the caller's to wipe.
    #[inline]
    #[must_use]
    pub fn into_inner(this: Self) -> T {
        let this = ManuallyDrop::new(this);
        // SAFETY: `this` is never dropped or used again, so the value has one owner.
        unsafe { core::ptr::read(&raw const this.0) }
    }
}

impl<T: Zeroize> Deref for WipeOnDrop<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Zeroize> DerefMut for WipeOnDrop<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Zeroize> Drop for WipeOnDrop<T> {
    #[inline]
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl<T: Zeroize> ZeroizeOnDrop for WipeOnDrop<T> {}

// SAFETY: as for the `#[secret(zeroize)]` field that it stands for.
#[diagnostic::do_not_recommend]
unsafe impl<T: Zeroize> Ownership for WipeOnDrop<T> {
    type Kind = kind::Secret;
    type Custody = custody::Firm;
    const FACTS: Facts = <T as Ownership<WipedBy<Zeroizer>>>::FACTS;

    #[inline]
    unsafe fn release_secrets(this: &mut Self) {
        this.0.zeroize();
    }

    fn holds_live_secret(_this: &Self) -> bool {
        true
    }
}
