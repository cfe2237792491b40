//! The one table of std's summaries.
//!
//! A method is found through its receiver's type, and a free function by comparing the callee with
//! the item itself. A look-alike of the same name matches neither.

use super::role::{Called, Consumed, Emptied, Filled, Forwarded, Kept, Lent, Passed};
use super::role::{Stored, Succeeds, Taken};
use super::{Call, Calling, Immediate, No, Summary, Yes, never};
use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::{self, Vec};
use core::{array, slice};

/// A function that runs no code of the caller's.
type Facts<First, Second = Consumed<No>> = Summary<Call<Yes, Yes>, First, Second>;
/// A function that gets its error from its second argument, which the check cannot see into.
type Blind<First> = Summary<Call<Yes, No>, First>;
type WithError<First> = Calling<Facts<First, Called<No>>, Blind<First>>;
type Simple<First, Second = Consumed<No>> = Immediate<Facts<First, Second>>;

macro_rules! methods {
    ($(
        $table:ident for $([$($generics:tt)*] $type:ty),+ {
            $($($companion:ident),+: $summary:ty;)+
        }
    )+) => {
        $(
            /// The summaries of these types' methods.
            pub trait $table {
                $($(
                    /// The summary of the method of this name.
                    fn $companion(&self) -> $summary {
                        never()
                    }
                )+)+
            }
            $(impl<$($generics)*> $table for $type {})+
        )+

        pub mod lookups {
            $(pub use super::$table as _;)+
        }
    };
}

methods! {
    Unwrapping for [T] Option<T>, [T, E] Result<T, E> {
        __ownership_unwrap, __ownership_expect, __ownership_unwrap_or_default: Simple<Consumed<Yes>>;
        __ownership_unwrap_or, __ownership_or: Simple<Consumed<Yes>, Consumed<Yes>>;
        __ownership_unwrap_or_else: Calling<Facts<Succeeds<Yes>, Called<No>>>;
        __ownership_map, __ownership_and_then: Calling<Facts<Passed, Called<No>>>;
        __ownership_as_ref: Simple<Lent<Yes>>;
        __ownership_as_mut: Simple<Kept<Yes>>;
    }
    OptionMethods for [T] Option<T> {
        __ownership_is_some, __ownership_is_none: Simple<Lent<No>>;
        __ownership_is_some_and: Calling<Facts<Passed, Called<No>>>;
        __ownership_ok_or: Simple<Succeeds<No>, Consumed<Yes>>;
        __ownership_ok_or_else: WithError<Succeeds<No>>;
        __ownership_take: Simple<Taken>;
        __ownership_replace: Simple<Emptied<Yes>, Stored>;
    }
    ResultMethods for [T, E] Result<T, E> {
        __ownership_is_ok, __ownership_is_err: Simple<Lent<No>>;
        __ownership_ok: Simple<Consumed<Yes>>;
        __ownership_map_err: WithError<Succeeds<Yes>>;
    }
    BoxFunctions for [T: ?Sized] Box<T> {
        __ownership_new: Simple<Forwarded>;
    }
    Rows for [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T> {
        __ownership_len, __ownership_is_empty: Simple<Lent<No>>;
        __ownership_iter, __ownership_get, __ownership_first, __ownership_last: Simple<Lent<Yes>>;
        __ownership_iter_mut, __ownership_get_mut: Simple<Kept<Yes>>;
    }
    Lists for [T] Vec<T>, [T] VecDeque<T> {
        __ownership_new, __ownership_with_capacity: Simple<Consumed<No>>;
        __ownership_push, __ownership_push_back: Simple<Filled, Stored>;
        __ownership_clear: Simple<Emptied<No>>;
    }
    Iterables for
        [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T>, [T] Option<T>,
        [T] slice::Iter<'_, T>, [T] slice::IterMut<'_, T>,
        [T, const N: usize] array::IntoIter<T, N>, [T] vec::IntoIter<T>
    {
        __ownership_into_iter: Simple<Consumed<Yes>>;
    }
}

/// The summary of a free function that has no macro of its own name.
#[doc(hidden)]
#[macro_export]
macro_rules! __std_function {
    (explain $($rest:tt)*) => {
        ::core::compile_error!("SB0928: this function has no summary to explain; put `#[ownership]` on it")
    };
    ($own:ident drop $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::drop, [], $own::role::Consumed<$own::No>)
    };
    ($own:ident forget $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::forget, [], $own::role::Given<$own::No>)
    };
    ($own:ident identity $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::convert::identity, [], $own::role::Forwarded)
    };
    ($own:ident black_box $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::hint::black_box, [], $own::role::Forwarded)
    };
    ($own:ident take $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::take, [&mut], $own::role::Taken)
    };
    ($own:ident replace $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::replace, [&mut], $own::role::Taken, $own::role::Stored)
    };
    ($own:ident swap $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::swap, [&mut], $own::role::Swapped, $own::role::Swapped)
    };
    ($own:ident exit $callee:ident) => {
        $own::same_item($callee, $own::process::exit, $own::Ty::<()>::NEW, $own::process::ENDS).answer()
    };
    ($own:ident abort $callee:ident) => {
        $own::same_item($callee, $own::process::abort, $own::Ty::<()>::NEW, $own::process::ENDS).answer()
    };
    ($own:ident $other:ident $callee:ident) => {
        $own::never::<$own::NoSummary>()
    };
    (@ $own:ident $callee:ident, $entry:path, [$($borrow:tt)*], $first:ty $(, $second:ty)?) => {{
        let (entry, argument) = ($entry, $own::Ty::NEW);
        let _ = entry($($borrow)* $own::value(argument) $(, $own::never::<($second, _)>().1)?);
        let facts = $own::Ty::<$own::Immediate<
            $own::Summary<$own::Call<$own::Yes, $own::Yes>, $first $(, $second)?>,
        >>::NEW;
        $own::same_item($callee, entry, argument, facts).answer()
    }};
}

/// The functions that end the process, and so return no secret.
pub mod process {
    use super::{Consumed, No, Simple};
    use crate::functions::Ty;
    #[cfg(feature = "std")]
    pub use std::process::{abort, exit};
    #[cfg(not(feature = "std"))]
    pub use {super::text as abort, super::text as exit};

    /// Their summary.
    pub const ENDS: Ty<Simple<Consumed<No>>> = Ty::NEW;
}

/// Stands for `vec![a, b]`.
pub fn vec<T, const N: usize>(_elements: [T; N]) -> Vec<T> {
    never()
}

/// Stands for `vec![element; count]`.
pub fn vec_of<T>(_element: T, _count: usize) -> Vec<T> {
    never()
}

/// Stands for `format!(..)`.
#[must_use]
pub fn text() -> String {
    never()
}
