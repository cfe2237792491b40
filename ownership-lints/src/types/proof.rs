//! The ways in which a type's facts are known: the parameter of [`Ownership`](crate::Ownership).

use core::marker::PhantomData;

/// The type leads to secrets in `Count` places, by `Route`.
///
/// Wrappers pass the proof on as it is. A tuple or a `Result` adds up the counts of its parts,
/// and its route lists their proofs.
pub struct Secrets<Count, Route>(PhantomData<(Count, Route)>);

/// The route to a type that states its own facts.
pub enum Direct {}

/// A secret type or a derived one, under any wrappers.
pub type Declared = Secrets<One, Direct>;

/// A reference or a guard.
pub enum Borrowed {}

/// The type is `Copy`, so it owns nothing that needs a drop.
pub enum ByCopy {}

/// The type is `Send`, so no thread-bound secret hides in it.
pub enum BySend {}

/// The type is an `Rc`, or wraps one, and what it points to is `Send`.
pub enum ByContents {}

/// The type's author vouches that it owns no secret.
pub enum Vouched {}

/// A foreign type that counts as a secret, and that `W` wipes.
pub struct WipedBy<W>(PhantomData<W>);

/// How to wipe a foreign secret of type `T`.
pub trait Wiper<T: ?Sized> {
    /// Erases the secret in `value`.
    fn wipe(value: &mut T);
}

/// No proof was found.
pub enum Unproven {}

/// The count 0.
pub enum Zero {}
/// The count after `Count`.
pub struct Next<Count>(PhantomData<Count>);
/// The count 1.
pub type One = Next<Zero>;
/// The count 2.
pub type Two = Next<One>;
/// The count 3.
pub type Three = Next<Two>;
/// The count 4, the highest that the classifier tries.
pub type Four = Next<Three>;
