//! Tuples and `Result`, whose parts may be secret or plain in any mix.

use super::custody::{Both, Empty, Optional};
use super::kind::{Kind, Plain};
use super::proof::{BySend, Four, Next, One, Secrets, Three, Two, Zero};
use super::{DropStyle, Facts, Field, FieldOf, Ownership};

/// Holds for a list of types `(A, (B, ()))` with secrets in `Count` places, and infers the list of
/// their `Proofs`. For the highest count that holds there is only one such list.
pub trait Search<Count, Proofs> {}

impl Search<Zero, ()> for () {}

impl<Head: Send, Tail: Search<Count, Rest>, Count, Rest> Search<Count, (BySend, Rest)>
    for (Head, Tail)
{
}

macro_rules! secret_head {
    ($in_head:ty, $in_all:ty) => {
        impl<Head, Tail, InTail, Route, Rest> Search<$in_all, (Secrets<$in_head, Route>, Rest)>
            for (Head, Tail)
        where
            Head: Ownership<Secrets<$in_head, Route>>,
            Tail: Search<InTail, Rest>,
        {
        }
    };
}

secret_head!(One, Next<InTail>);
secret_head!(Two, Next<Next<InTail>>);
secret_head!(Three, Next<Next<Next<InTail>>>);
secret_head!(Four, Next<Next<Next<Next<InTail>>>>);

macro_rules! list {
    () => { () };
    ($head:ident $($tail:ident)*) => { ($head, list!($($tail)*)) };
}

macro_rules! highest_kind {
    () => { Plain };
    ($head:ident $($tail:ident)*) => { <$head::Kind as Kind>::With<highest_kind!($($tail)*)> };
}

macro_rules! joint_custody {
    () => { Empty };
    ($head:ident $($tail:ident)*) => { Both<$head::Custody, joint_custody!($($tail)*)> };
}

macro_rules! tuple {
    ($proof:ty: $($index:tt $part:ident $part_proof:ident $guard:ident),+) => {
        // SAFETY: a tuple owns its parts, and its drop only drops them.
        #[diagnostic::do_not_recommend]
        unsafe impl<Count, $($part: Ownership<$part_proof>, $part_proof),+> Ownership<$proof>
            for ($($part,)+)
        where
            list!($($part)+): Search<Count, list!($($part_proof)+)>,
        {
            type Kind = highest_kind!($($part)+);
            type Custody = joint_custody!($($part)+);
            const FACTS: Facts = Facts::of_fields(
                &[$(Field::new::<$part, $part_proof>(None, stringify!($index))),+],
                DropStyle::Native,
            );

            #[inline]
            unsafe fn release_secrets(this: &mut Self) {
                $(
                    // SAFETY: `FACTS` lists this part here, and the caller's promise covers it.
                    let $guard = unsafe {
                        FieldOf::<Self, $index, $part, $proof>::releasing(&mut this.$index)
                    };
                )+
            }

            fn holds_live_secret(this: &Self) -> bool {
                $($part::holds_live_secret(&this.$index))||+
            }
        }
    };
}

/// Implements each tuple whose parts are a start of the given ones.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$(($($done:tt)+))*] $next:tt $($rest:tt)*) => {
        tuples!(@one $(($($done)+))* $next);
        tuples!([$(($($done)+))* $next] $($rest)*);
    };
    (@one $(($index:tt $part:ident $proof:ident $guard:ident))+) => {
        tuple!(Secrets<Count, list!($($proof)+)>: $($index $part $proof $guard),+);
    };
}

tuples!([] (0 A PA _a) (1 B PB _b) (2 C PC _c) (3 D PD _d) (4 E PE _e) (5 F PF _f) (6 G PG _g) (7 H PH _h));

// SAFETY: a `Result` owns its value, and its drop only drops that.
#[diagnostic::do_not_recommend]
unsafe impl<Count, T: Ownership<PT>, PT, E: Ownership<PE>, PE>
    Ownership<Secrets<Count, list!(PT PE)>> for Result<T, E>
where
    list!(T E): Search<Count, list!(PT PE)>,
{
    type Kind = highest_kind!(T E);
    type Custody = Optional<joint_custody!(T E)>;
    const FACTS: Facts = Facts::of_fields(
        &[
            Field::new::<T, PT>(Some("Ok"), "0"),
            Field::new::<E, PE>(Some("Err"), "0"),
        ],
        DropStyle::Native,
    );

    #[inline]
    unsafe fn release_secrets(this: &mut Self) {
        match this {
            // SAFETY: the caller's promise covers the value.
            Ok(value) => unsafe { T::release_secrets(value) },
            // SAFETY: the same.
            Err(error) => unsafe { E::release_secrets(error) },
        }
    }

    fn holds_live_secret(this: &Self) -> bool {
        match this {
            Ok(value) => T::holds_live_secret(value),
            Err(error) => E::holds_live_secret(error),
        }
    }
}
