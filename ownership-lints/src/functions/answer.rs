//! Logic on answers, and names for inferred types.

use crate::custody::{No, Yes};
use core::marker::PhantomData;

#[doc(hidden)]
impl Yes {
    pub fn and<Other>(self, other: Other) -> Other {
        other
    }

    pub fn or<Other>(self, _other: Other) -> Self {
        self
    }

    pub fn negated(self) -> No {
        never()
    }
}

#[doc(hidden)]
impl No {
    pub fn and<Other>(self, _other: Other) -> Self {
        self
    }

    pub fn or<Other>(self, other: Other) -> Other {
        other
    }

    pub fn negated(self) -> Yes {
        never()
    }
}

/// Stands for the type `T`, which inference finds from [`of`], [`tie`] or [`at`].
///
/// It is `Copy`, `Send` and `Sync` for every `T`, so capturing it changes no closure's traits.
pub struct Ty<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Clone for Ty<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Ty<T> {}

impl<T: ?Sized> Ty<T> {
    /// The only value.
    pub const NEW: Self = Self(PhantomData);
}

/// Stands for the type of a place.
pub fn of<T: ?Sized>(_place: &T) -> Ty<T> {
    Ty::NEW
}

/// Makes `_type` stand for the type of a value, after any coercion.
pub fn tie<T>(_type: Ty<T>, value: T) -> T {
    value
}

/// Makes `_type` stand for the type of a place. A field of a packed struct has no reference.
pub fn at<'any, T: ?Sized>(_type: Ty<T>, _place: *const T) -> &'any T {
    never()
}

/// Gives a closure the result type of `_result`.
pub fn returning<R>(_result: R, _closure: impl FnOnce() -> R) {}

/// A value of the type that `_type` stands for.
pub fn value<T>(_type: Ty<T>) -> T {
    never()
}

/// The body of a function that exists only for its type.
pub fn never<T>() -> T {
    unreachable!("ownership questions are answered at compile time")
}
