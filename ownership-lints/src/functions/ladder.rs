//! Asking whether a bound holds, without an error when it does not.
//!
//! Method lookup passes over a method whose bounds fail, and goes on to the `Deref` target. So a
//! chain of types, each with a method of one name, picks the first rung whose bounds hold. Every
//! question is such a method, and all of them share the chain that starts at [`Ty`].

pub(super) use super::Ty;
use super::never;
use core::ops::Deref;

macro_rules! rungs {
    ($($above:ident -> $rung:ident),+) => {$(
        /// One rung of the ladder.
        pub struct $rung<T: ?Sized>(core::marker::PhantomData<fn(&T)>);

        impl<T: ?Sized> Deref for $above<T> {
            type Target = $rung<T>;

            fn deref(&self) -> &$rung<T> {
                never()
            }
        }
    )+};
}

rungs!(Ty -> Second, Second -> Third, Third -> Fourth, Fourth -> Fifth, Fifth -> Sixth);

/// Defines a question. Each line, `[generics] type => answer;`, goes on the next rung.
macro_rules! question {
    ($(#[$doc:meta])* $name:ident { $($lines:tt)+ }) => {
        question!(@ [$(#[$doc])*] $name [Ty Second Third Fourth Fifth Sixth] $($lines)+);
    };
    (@ $docs:tt $name:ident $unused_rungs:tt) => {};
    (
        @ [$($docs:tt)*] $name:ident [$rung:ident $($lower:ident)*]
        [$($generics:tt)*] $type:ty => $answer:ty; $($lines:tt)*
    ) => {
        #[allow(drop_bounds, reason = "one rung asks whether a type has a `Drop` of its own")]
        impl<$($generics)*> $crate::functions::ladder::$rung<$type> {
            $($docs)*
            #[allow(clippy::needless_lifetimes, clippy::extra_unused_lifetimes)]
            pub fn $name<'any>(&self) -> $answer {
                $crate::functions::never()
            }
        }
        question!(@ [$($docs)*] $name [$($lower)*] $($lines)*);
    };
}

pub(super) use question;

/// The subject of a question about two types, or about one and a type that the answer infers.
pub type Pair<First, Second> = (Ty<First>, Ty<Second>);

/// Stands for both types.
pub fn pair<A: ?Sized, B: ?Sized>(_first: Ty<A>, _second: Ty<B>) -> Ty<Pair<A, B>> {
    never()
}

/// Stands for a type, beside one that is yet to be inferred.
pub fn open<T: ?Sized, Inferred>(_type: Ty<T>) -> Ty<Pair<T, Inferred>> {
    never()
}
