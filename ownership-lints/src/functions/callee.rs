//! Finding what a call calls.

use super::ladder::{Pair, question};
use super::{No, NoSummary, Ty, Yes, never};
use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::{Ref, RefMut};
use core::ops::Deref;

/// A pointer with no inherent methods, so that a method called on it is its target's.
pub trait Pointer: Deref {}

macro_rules! pointers {
    ($($pointer:ty),+) => { $(impl<T: ?Sized> Pointer for $pointer {})+ };
}

pointers!(&T, &mut T, Box<T>, Rc<T>, Ref<'_, T>, RefMut<'_, T>);
#[cfg(target_has_atomic = "ptr")]
pointers!(alloc::sync::Arc<T>);
#[cfg(feature = "std")]
pointers!(
    std::sync::MutexGuard<'_, T>,
    std::sync::RwLockReadGuard<'_, T>,
    std::sync::RwLockWriteGuard<'_, T>
);

question! {
    /// A reference to the type whose methods a receiver has.
    receiver {
        [T: Pointer<Target: Pointer<Target: Pointer>>] T
            => &'any <<T::Target as Deref>::Target as Deref>::Target;
        [T: Pointer<Target: Pointer>] T => &'any <T::Target as Deref>::Target;
        [T: Pointer] T => &'any T::Target;
        [T: ?Sized] T => &'any T;
    }
}

question! {
    /// The same for a type that a path names, where no pointer is looked through.
    itself {
        [T: ?Sized] T => &'any T;
    }
}

question! {
    /// The type in an `Ok` or a `Some`, or else the type itself.
    success {
        [] () => Ty<()>;
        [T, Error] Result<T, Error> => Ty<T>;
        [T] Option<T> => Ty<T>;
        [T: ?Sized] T => Ty<T>;
    }
}

question! {
    /// The type that `?` returns early with.
    residual {
        [T, Error] Result<T, Error> => Ty<Error>;
        [T] Option<T> => Ty<()>;
        [T: ?Sized] T => Ty<T>;
    }
}

/// Stands in for a struct or a variant where a name is only a function's.
pub struct NoType {}

question! {
    /// Whether two types are one. If inference can still make them so, it does.
    are_same {
        [T: ?Sized] Pair<T, T> => Yes;
        [T] T => No;
    }
}

question! {
    /// Infers the `_` in a cast of a reference to `*const _`, which the compiler leaves until last.
    settle_cast {
        [T: ?Sized] Pair<&T, *const T> => ();
        [T: ?Sized] Pair<&mut T, *const T> => ();
        [T: ?Sized] Pair<&mut T, *mut T> => ();
        [T] T => ();
    }
}

/// The subject of `summary`: a callee, and the function `entry` of std with its `Facts`.
///
/// The entry has one type parameter, `_argument`, which is inferred in either case.
pub fn against<Callee, Entry, Argument, Facts>(
    _callee: &Callee,
    _entry: Entry,
    _argument: Ty<Argument>,
    _facts: Ty<Facts>,
) -> Ty<(Callee, Entry, Argument, Facts)> {
    never()
}

question! {
    /// The entry's facts, if the callee is that very function.
    summary {
        [Entry, Argument, Facts] (Entry, Entry, Argument, Facts) => Facts;
        [Callee, Entry, Facts] (Callee, Entry, (), Facts) => NoSummary;
    }
}

question! {
    /// Infers a summary that is still open, because a macro has left out the call.
    or_no_summary {
        [] NoSummary => ();
        [T] T => ();
    }
}

question! {
    /// Whether the callee is a safe Rust function. The second type has a `()` for each argument.
    is_safe {
        [Callee: Takes<Arity, Signature>, Arity, Signature] Pair<Pair<Callee, Arity>, Signature> => Yes;
        [T] Pair<T, ()> => No;
    }
}

/// Holds for safe Rust functions, since no other implements `FnOnce`.
pub trait Takes<Arity, Signature> {}

macro_rules! arities {
    (@unit $argument:ident) => { () };
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<Callee: FnOnce($first, $($rest),*) -> Out, Out, $first, $($rest),*>
            Takes<((), $(arities!(@unit $rest),)*), (Out, $first, $($rest),*)> for Callee {}
        arities!($($rest)*);
    };
}

arities!(A B C D E F G H I J K L M N O P);
