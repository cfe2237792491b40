//! A function's summary, as a type.
//!
//! A method `step` publishes it as the return type of a hidden method `__ownership_step`, and a
//! free function through a macro of its own name. It depends on no other function's summary, so
//! recursion makes no cycle.

use super::ladder::{Pair, question};
use super::role::Unknown;
use super::{No, Ty, Yes, never};

/// Who stands behind a summary.
#[allow(missing_docs, reason = "each is described at its field of `Summary`")]
pub trait Author {
    type IsKnown;
    type IsKit;
}

/// The function has no summary.
pub enum Nobody {}
/// The function's own attribute, or the table of std.
pub enum User {}
/// The function is one of `secretbuf`'s.
pub enum Kit {}

impl Author for Nobody {
    type IsKnown = No;
    type IsKit = No;
}

impl Author for User {
    type IsKnown = Yes;
    type IsKit = No;
}

impl Author for Kit {
    type IsKnown = Yes;
    type IsKit = Yes;
}

/// What a function promises. `Fields` is a list `(Promise<A>, (Promise<B>, ()))`.
pub struct Summary<By: Author, Fresh, NoDeclassify, Parameters, Fields = ()> {
    /// The callee has a summary.
    pub is_known: By::IsKnown,
    /// Bytes that it is handed end up inside secrets, and nowhere else.
    pub is_kit: By::IsKit,
    /// The result holds only new secrets, and what the roles let through.
    pub is_fresh: Fresh,
    /// It promises `no_declassify`.
    pub no_declassify: NoDeclassify,
    /// The [`Roles`] of its parameters.
    pub roles: Parameters,
    /// Its contracts on fields, for `promises`.
    pub fields: Ty<Fields>,
}

/// The [`Role`](super::role::Role) of one parameter, and the `Roles` of those after it.
pub struct Roles<First, Rest = Unknowns>(pub First, pub Rest);

/// Any number of parameters of which nothing is known.
pub struct Unknowns;

impl core::ops::Deref for Unknowns {
    type Target = Roles<Unknown>;

    fn deref(&self) -> &Self::Target {
        never()
    }
}

/// A summary as callers find it. Each call reads one of the four.
pub struct Published<Now, WithClosure, Awaited, Constructed> {
    /// What holds once the call returns. An `async fn` has done nothing by then.
    pub now: Now,
    /// The same, when the last argument is a closure whose body the caller's check can see.
    pub with_closure: WithClosure,
    /// What holds once the result has been awaited.
    pub awaited: Awaited,
    /// What holds if the function was found through the type of its result.
    pub constructed: Constructed,
}

/// Promises nothing.
pub type Nothing = Summary<Nobody, No, No, Unknowns>;

/// The summary of a function that is not `async`.
pub type Immediate<Facts, Constructed = Nothing> = Published<Facts, Facts, Nothing, Constructed>;

/// The same for one that has no receiver, and so may be found through the type of its result.
pub type ImmediateAssociated<Facts> = Immediate<Facts, Facts>;

/// The summary of an `async fn`.
pub type Deferred<Facts, Constructed = Nothing> = Published<Nothing, Nothing, Facts, Constructed>;

/// The same for one that has no receiver.
pub type DeferredAssociated<Facts> = Deferred<Facts, Facts>;

/// The summary of a function that calls its last argument.
pub type Calling<Facts, Otherwise = Nothing, Constructed = Nothing> =
    Published<Otherwise, Facts, Nothing, Constructed>;

/// Stands in for a missing summary.
pub type NoSummary = Immediate<Nothing>;

/// One contract on a field, such as `retires(self.key)`, by the hash of its words.
pub enum Promise<const HASH: u64> {}

/// Holds for a list of promises that has this one. `Position` is inferred.
pub trait Lists<Wanted, Position> {}

impl<Wanted, Rest> Lists<Wanted, ()> for (Wanted, Rest) {}
impl<Wanted, First, Rest: Lists<Wanted, Position>, Position> Lists<Wanted, (Position,)>
    for (First, Rest)
{
}

question! {
    /// Whether a list of promises has the second type in it.
    promises {
        [Fields: Lists<Wanted, Position>, Wanted, Position] Pair<Pair<Fields, Wanted>, Position> => Yes;
        [T] Pair<T, ()> => No;
    }
}

/// Declares the summaries of methods that cannot carry an attribute. Each group becomes a trait,
/// which the module `lookups` exports.
#[doc(hidden)]
#[macro_export]
macro_rules! __summaries {
    ($(
        $(#[$condition:meta])* $table:ident for $([$($generics:tt)*] $type:ty),+ {
            $($($companion:ident)+: $summary:ty;)+
        }
    )+) => {
        $($(#[$condition])* $crate::__summaries!(@one $table [$([$($generics)*] $type),+] $($($companion: $summary;)+)+);)+

        /// The traits through which generated code finds these summaries.
        pub mod lookups {
            $($(#[$condition])* pub use super::$table as _;)+
        }
    };
    (@one $table:ident [$([$($generics:tt)*] $type:ty),+] $($companion:ident: $summary:ty;)+) => {
        #[doc(hidden)]
        pub trait $table {
            $(fn $companion(&self) -> $summary { $crate::functions::never() })+
        }
        $(impl<$($generics)*> $table for $type {})+
    };
}
