//! What a contract needs to know of a value's type. The facts are the classifier's.
//!
//! Generated code calls `peel` and then [`sift`], which keep from the classifier the types that exist
//! only inside a body.

use super::ladder::{Pair, question};
use super::{No, Ty, Yes, never};
use crate::classifier::{Classified, Quick};
use crate::custody::{Answer, Custody, Loose};
use crate::proof::{Four, Next, One, Secrets, Three, Two};
use crate::{Ownership, kind};
use core::ops::Deref;

/// A type with its leading `&` and `&mut` taken off.
pub struct Peeled<IsReference, IsShared, T: ?Sized> {
    /// Whether there was one.
    pub is_reference: IsReference,
    /// Whether the first was `&`.
    pub is_shared: IsShared,
    /// What is left.
    pub target: Ty<T>,
}

question! {
    /// The `Peeled` type.
    peel {
        // This rung settles the open type of a call that never returns, or that a macro leaves out.
        [] () => Peeled<No, No, ()>;
        [T: ?Sized] &&T => Peeled<Yes, Yes, T>;
        [T: ?Sized] &T => Peeled<Yes, Yes, T>;
        [T: ?Sized] &mut T => Peeled<Yes, No, T>;
        // The one wrapper through which a `&mut` can be written with no `mut` on the variable.
        [T: ?Sized] alloc::boxed::Box<&mut T> => Peeled<Yes, No, T>;
        [T: ?Sized] T => Peeled<No, No, T>;
    }
}

/// The answers about one type. All but `owns` and `is_view` are about its peeled form.
pub struct Shape<Class: Traits, Held: Custody, IsReference: Answer> {
    /// It may own a secret, and is no reference.
    pub owns: <IsReference::Not as Answer>::And<Class::MayOwn>,
    /// It may own or borrow a secret.
    pub reaches: <Class::MayOwn as Answer>::Or<<Held::Exclusive as Answer>::Not>,
    /// It is a reference or a guard.
    pub is_view: IsReference::Or<Class::IsView>,
    /// It is known to own a secret.
    pub is_secret: Class::IsSecret,
    /// It is a closure, an iterator or a future, which holds what it was given.
    pub is_carrier: Class::IsCarrier,
    /// [`Custody::Exclusive`], for `settled`.
    pub is_exclusive: Ty<Held::Exclusive>,
    /// [`Custody::AlwaysLive`], for `settled`.
    pub is_always_live: Ty<Held::AlwaysLive>,
}

/// The answers that depend only on a type's kind.
#[allow(missing_docs, reason = "each is described where it is read")]
pub trait Traits {
    type MayOwn: Answer;
    type IsSecret: Answer;
    type IsCollection: Answer;
    type IsView: Answer;
    type IsCarrier: Answer;
}

/// The kind of closures, iterators and futures.
pub struct Carrier;

macro_rules! traits {
    ($($kind:ty: $owns:ty, $secret:ty, $collection:ty, $view:ty, $carrier:ty;)+) => {$(
        impl Traits for $kind {
            type MayOwn = $owns;
            type IsSecret = $secret;
            type IsCollection = $collection;
            type IsView = $view;
            type IsCarrier = $carrier;
        }
    )+};
}

traits! {
    //                may own, secret, collection, view, carrier
    kind::Plain:      No,      No,     No,         No,   No;
    kind::Foreign:    No,      No,     No,         No,   No;
    kind::View:       No,      No,     No,         Yes,  No;
    kind::Secret:     Yes,     Yes,    No,         No,   No;
    kind::Collection: Yes,     Yes,    Yes,        No,   No;
    kind::Unproven:   Yes,     No,     No,         No,   No;
    Carrier:          Yes,     No,     No,         No,   Yes;
}

impl<T: Ownership<Proof, Kind: Traits> + ?Sized, Proof> Classified<T, Proof> {
    #[doc(hidden)]
    pub fn shape<IsReference: Answer>(
        self,
        _is_reference: IsReference,
    ) -> Shape<T::Kind, T::Custody, IsReference> {
        never()
    }
}

impl Carrier {
    /// Ends the lookup.
    #[must_use]
    pub fn classify(self) -> Self {
        self
    }

    /// The same as for a type that the classifier has judged.
    pub fn shape<IsReference: Answer>(
        self,
        _is_reference: IsReference,
    ) -> Shape<Self, Loose, IsReference> {
        never()
    }
}

/// Holds for futures and closures. `How` is inferred, and keeps the impls apart.
pub trait Carries<How> {}

impl<T: Future + ?Sized> Carries<[(); 0]> for T {}
impl<T: FnOnce() -> R, R> Carries<(R,)> for T {}
impl<T: FnOnce(A) -> R, A, R> Carries<(A, R)> for T {}
impl<T: FnOnce(A, B) -> R, A, B, R> Carries<(A, B, R)> for T {}

/// Keeps carriers from the classifier, to which it derefs.
///
/// That would ask a carrier whether it is `Send`. This is not settled for a closure until its
/// function has been checked, and it makes a cycle for the future of a recursive call. An iterator
/// over `sync` secrets would pass as plain.
pub struct Sieve<T: ?Sized, Attempt>(Ty<T>, Ty<Attempt>);

/// Starts to classify a peeled type: call `begin` on the result, then `classify` and `shape`.
pub fn sift<T: ?Sized, Attempt>(_type: Ty<T>) -> Sieve<T, Attempt> {
    never()
}

impl<T: Iterator + ?Sized> Sieve<T, [(); 1]> {
    /// Ends the lookup for an iterator. By `self` it is tried first, since that may be a future too.
    pub fn begin(self) -> Carrier {
        never()
    }
}

impl<T: Carries<How> + ?Sized, How> Sieve<T, (How,)> {
    /// Ends the lookup for any other carrier.
    pub fn begin(&self) -> Carrier {
        never()
    }
}

impl<T: ?Sized, Attempt> Deref for Sieve<T, Attempt> {
    type Target = Quick<T, Attempt>;

    fn deref(&self) -> &Self::Target {
        never()
    }
}

question! {
    /// Whether a fact certainly holds. A type parameter leaves it open, which counts as [`No`].
    settled {
        [] Yes => Yes;
        [Fact] Fact => No;
    }
}

/// The struct marks a field `#[secret(plain)]`. `NAME` is the hash of the field's name.
pub trait HasPlainField<const NAME: u64> {}

/// The field of `Owner` that has this name and the type `T`.
pub struct FieldOf<const NAME: u64, Owner: ?Sized, T: ?Sized>(Ty<Owner>, Ty<T>);

/// Stands for a field.
pub fn field<const NAME: u64, Owner: ?Sized, T: ?Sized>(
    _owner: &Owner,
    _type: Ty<T>,
) -> Ty<FieldOf<NAME, Owner, T>> {
    never()
}

question! {
    /// The field's type, or a plain one if the field is marked so.
    as_marked {
        [const NAME: u64, Owner: HasPlainField<NAME> + ?Sized, T: ?Sized] FieldOf<NAME, Owner, T> => Ty<()>;
        [const NAME: u64, Owner: ?Sized, T: ?Sized] FieldOf<NAME, Owner, T> => Ty<T>;
    }
}

/// The answers that the classifier's first attempt gives, which are much the cheapest.
pub struct Glance<LeadsToSecret, Class: Traits> {
    /// It owns or borrows a secret of ours, under std's wrappers.
    pub leads_to_secret: LeadsToSecret,
    /// It borrows one.
    pub borrows_secret: Class::IsView,
}

question! {
    /// A `Glance` at a type.
    glance {
        [] () => Glance<No, kind::Plain>;
        [T: Ownership<Kind: Traits> + ?Sized] T => Glance<Yes, T::Kind>;
        [T: Ownership<Kind: Traits>, Error] Result<T, Error> => Glance<Yes, T::Kind>;
        [T: ?Sized] T => Glance<No, kind::Plain>;
    }
}

question! {
    /// Sets plain types aside, which is quick. Call `is_collection` on the result.
    unless_plain {
        [] Pair<(), ()> => No;
        [T: Ownership<Secrets<Next<Count>, R>> + ?Sized, Count, R] Pair<T, (Count, R)>
            => Ty<Pair<T, Secrets<Next<Count>, R>>>;
        [T: ?Sized] Pair<T, ()> => No;
    }
}

#[doc(hidden)]
impl No {
    pub fn is_collection(self) -> Self {
        self
    }
}

type IsCollection<T, Proof> = <<T as Ownership<Proof>>::Kind as Traits>::IsCollection;

macro_rules! by_count {
    ($($count:ty),+) => {
        question! {
            /// Whether it owns a variable number of secrets, by the classifier's own proofs.
            is_collection {$(
                [T: Ownership<Secrets<$count, R>, Kind: Traits> + ?Sized, R] Pair<T, Secrets<$count, R>>
                    => IsCollection<T, Secrets<$count, R>>;
            )+}
        }
    };
}

by_count!(Four, Three, Two, One);

question! {
    /// Whether a type has a `Drop` impl of its own.
    has_drop {
        [T: Drop + ?Sized] T => Yes;
        [T: ?Sized] T => No;
    }
}
