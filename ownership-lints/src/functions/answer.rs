//! Booleans as types, and names for inferred types.

use crate::custody;
use core::marker::PhantomData;

/// The answer "yes".
pub struct Yes;

/// The answer "no", which is also the answer to what is not known.
pub struct No;

/// Has none of the traits that carry messages.
pub struct Mistake<const N: usize>;

impl Yes {
    /// Both.
    pub fn and<Other>(self, other: Other) -> Other {
        other
    }

    /// Either.
    pub fn or<Other>(self, _other: Other) -> Self {
        self
    }

    /// The other, and not this.
    pub fn excludes<Other>(self, _other: Other) -> No {
        No
    }

    /// A value that cannot be cast to `&Message`, so that the cast reports the message.
    ///
    /// The compiler reports equal failures once in a function, so each has its own `N`.
    pub fn report<Message: ?Sized, const N: usize>(self) -> &'static Mistake<N> {
        &Mistake
    }
}

impl No {
    /// Both.
    pub fn and<Other>(self, _other: Other) -> Self {
        self
    }

    /// Either.
    pub fn or<Other>(self, other: Other) -> Other {
        other
    }

    /// The other, and not this.
    pub fn excludes<Other>(self, other: Other) -> Other {
        other
    }

    /// A value that can be cast to `&Message`, so that nothing is reported.
    pub fn report<Message: ?Sized, const N: usize>(self) -> &'static Message {
        never()
    }
}

/// Stands for the type `T`, which inference finds from [`tie`] or [`at`].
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

/// Makes `_type` stand for the type of a value.
pub fn tie<T>(_type: Ty<T>, value: T) -> T {
    value
}

/// Makes `_type` stand for the type of a place.
pub fn at<T: ?Sized>(_type: Ty<T>, place: &T) -> &T {
    place
}

/// A value of the type that `_type` stands for.
pub fn value<T>(_type: Ty<T>) -> T {
    never()
}

/// The body of a function that exists only for its type.
pub fn never<T>() -> T {
    unreachable!("ownership questions are answered at compile time")
}

/// Turns a fact of [`Custody`](custody::Custody) into an answer.
pub trait AsAnswer {
    /// [`Yes`] or [`No`].
    type Answer;
}

impl AsAnswer for custody::Yes {
    type Answer = Yes;
}

impl AsAnswer for custody::No {
    type Answer = No;
}
