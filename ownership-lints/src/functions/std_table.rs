//! The one table of std's summaries.
//!
//! A method is found through its receiver's type, and a free function by comparing the callee with
//! the item itself. A look-alike of the same name matches neither.

use super::role::{ByMut, ByValue, Called, Changed, Dropped, Emptied, Filled, Filtered};
use super::role::{ErrPassed, OkPassed, Sifted, Stored, Taken, Unpromised, Viewed};
use super::role::{Forwarded, Identical, Moved, Opened, Passed, Read, Removed, Returned, Role};
use super::summary::{Calling, Immediate, ImmediateAssociated, Roles, Summary, User};
use super::{No, Yes};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use core::cell::RefCell;
#[cfg(feature = "std")]
use std::{collections::HashMap, sync};

/// A function that makes no secret and reads no bytes.
type Facts<A, B = Dropped, C = Dropped> = Summary<User, Yes, Yes, Roles<A, Roles<B, Roles<C>>>>;
type Simple<A, B = Dropped, C = Dropped> = Immediate<Facts<A, B, C>>;
/// It calls its last argument before it returns.
type Eager<First> = Calling<Facts<First, Moved<Called>>>;
/// It returns an iterator that keeps its last argument.
type Lazy<First> = Calling<Facts<First, Moved<Returned>>>;
/// It calls its last argument with no secret, unless the receiver's `Err` is one.
type OnFailure = Eager<Moved<ErrPassed>>;
/// The result leads to a place that others can reach too.
type Locking = Immediate<Summary<User, No, Yes, Roles<Opened>>>;

crate::__summaries! {
    Outcomes for [T] Option<T>, [T, E] Result<T, E> {
        __ownership_unwrap __ownership_expect: Simple<Moved<Forwarded>>;
        __ownership_unwrap_or_default __ownership_transpose __ownership_flatten
        __ownership_into_iter: Simple<Moved<Returned>>;
        __ownership_unwrap_or __ownership_or: Simple<Moved<Returned>, Moved<Returned>>;
        __ownership_unwrap_or_else __ownership_or_else: OnFailure;
        __ownership_map_or: Calling<Facts<Moved<Passed>, Moved<Returned>, Moved<Called>>>;
        __ownership_as_ref __ownership_as_deref __ownership_iter: Simple<Viewed>;
        __ownership_as_mut __ownership_as_deref_mut __ownership_iter_mut: Simple<Opened>;
    }
    Options for [T] Option<T> {
        __ownership_is_some __ownership_is_none: Simple<Read>;
        __ownership_map __ownership_and_then __ownership_is_some_and __ownership_is_none_or: Eager<Moved<Passed>>;
        __ownership_filter: Eager<Moved<Filtered>>;
        __ownership_ok_or __ownership_zip: Simple<Moved<Returned>, Moved<Returned>>;
        __ownership_ok_or_else: Eager<Moved<Returned>>;
        __ownership_take: Simple<Changed<Taken>>;
        __ownership_replace: Simple<Changed<Taken>, Moved<Stored>>;
        __ownership_insert: Simple<Changed<Emptied>, Moved<Stored>>;
    }
    Results for [T, E] Result<T, E> {
        __ownership_is_ok __ownership_is_err: Simple<Read>;
        __ownership_ok: Simple<Moved<Returned>>;
        __ownership_map __ownership_and_then __ownership_is_ok_and: Eager<Moved<OkPassed>>;
        __ownership_map_err: Eager<Moved<ErrPassed>>;
        __ownership_inspect __ownership_inspect_err: Eager<Moved<Filtered>>;
    }
    Booleans for [] bool {
        __ownership_then: Eager<Dropped>;
        __ownership_then_some: Simple<Dropped, Moved<Returned>>;
    }
    Boxes for [T: ?Sized] Box<T> {
        __ownership_new __ownership_pin: Simple<Moved<Identical>>;
    }
    Rows for [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T> {
        __ownership_len __ownership_is_empty: Simple<Read>;
        __ownership_iter __ownership_get __ownership_first __ownership_last __ownership_front
        __ownership_back __ownership_as_slice __ownership_split_at __ownership_chunks
        __ownership_chunks_exact: Simple<Viewed>;
        __ownership_iter_mut __ownership_get_mut __ownership_first_mut __ownership_last_mut
        __ownership_as_mut_slice __ownership_split_at_mut __ownership_chunks_mut
        __ownership_chunks_exact_mut: Simple<Opened>;
        __ownership_swap __ownership_reverse __ownership_rotate_left __ownership_rotate_right: Simple<Changed<Filled>>;
        __ownership_into_iter: Simple<Moved<Returned>>;
    }
    Lists for [T] Vec<T>, [T] VecDeque<T> {
        __ownership_new __ownership_with_capacity: Simple<Dropped>;
        __ownership_push __ownership_push_back __ownership_push_front: Simple<Role<ByMut, Filled>, Moved<Stored>>;
        __ownership_insert: Simple<Role<ByMut, Filled>, Dropped, Moved<Stored>>;
        __ownership_pop __ownership_pop_front __ownership_pop_back __ownership_remove
        __ownership_swap_remove __ownership_drain: Simple<Changed<Removed>>;
        __ownership_truncate: Simple<Role<ByMut, Filled>>;
        __ownership_clear: Simple<Role<ByMut, Emptied>>;
        __ownership_retain: Eager<Role<ByMut, Sifted>>;
    }
    Maps for [T: Map] T {
        __ownership_len __ownership_is_empty __ownership_contains_key: Simple<Read>;
        __ownership_get __ownership_iter __ownership_keys __ownership_values: Simple<Viewed>;
        __ownership_get_mut __ownership_iter_mut __ownership_values_mut: Simple<Opened>;
        __ownership_insert: Simple<Changed<Removed>, Moved<Stored>, Moved<Stored>>;
        __ownership_remove __ownership_pop_first __ownership_pop_last: Simple<Changed<Removed>>;
        __ownership_clear: Simple<Role<ByMut, Emptied>>;
        __ownership_retain: Eager<Role<ByMut, Sifted>>;
        __ownership_into_iter: Simple<Moved<Returned>>;
    }
    Iterators for [T: Iterator] T {
        __ownership_into_iter __ownership_enumerate __ownership_rev __ownership_skip
        __ownership_take __ownership_step_by __ownership_flatten __ownership_last: Simple<Moved<Returned>>;
        __ownership_zip __ownership_chain: Simple<Moved<Returned>, Moved<Returned>>;
        __ownership_next __ownership_next_back __ownership_nth: Simple<Changed<Removed>>;
        __ownership_count: Simple<Dropped>;
        __ownership_map __ownership_filter_map __ownership_flat_map __ownership_filter: Lazy<Moved<Filtered>>;
        __ownership_for_each: Eager<Role<ByValue, Passed>>;
        __ownership_try_for_each __ownership_any __ownership_all __ownership_position
        __ownership_find_map: Eager<Changed<Passed>>;
        __ownership_find: Eager<Changed<Filtered>>;
    }
    Sharers for [T: Sharer] T {
        __ownership_new: ImmediateAssociated<Facts<Moved<Unpromised>>>;
    }
    Cells for [T: ?Sized] RefCell<T> {
        __ownership_borrow: Simple<Viewed>;
        __ownership_borrow_mut: Locking;
    }
    #[cfg(feature = "std")]
    Locks for [T: ?Sized] sync::Mutex<T>, [T: ?Sized] sync::RwLock<T> {
        __ownership_lock __ownership_try_lock __ownership_read __ownership_write: Locking;
    }
}

/// A type through which others may come to reach its value.
pub trait Sharer {}

impl<T> Sharer for alloc::rc::Rc<T> {}
impl<T> Sharer for RefCell<T> {}
#[cfg(target_has_atomic = "ptr")]
impl<T> Sharer for alloc::sync::Arc<T> {}
#[cfg(feature = "std")]
impl<T> Sharer for sync::Mutex<T> {}
#[cfg(feature = "std")]
impl<T> Sharer for sync::RwLock<T> {}

/// One of std's maps.
pub trait Map {}

impl<K, V> Map for BTreeMap<K, V> {}
#[cfg(feature = "std")]
impl<K, V, S> Map for HashMap<K, V, S> {}

/// The summary of a free function that has no macro of its own name.
#[doc(hidden)]
#[macro_export]
macro_rules! __std_function {
    (explain $($rest:tt)*) => {
        ::core::compile_error!("SB0928: this function has no summary to explain; put `#[ownership]` on it")
    };
    ($own:ident drop $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::drop, [], Dropped)
    };
    ($own:ident forget $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::forget, [], Role<ByValue, Unreturned>)
    };
    ($own:ident identity $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::convert::identity, [], Moved<Identical>)
    };
    ($own:ident black_box $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::hint::black_box, [], Moved<Identical>)
    };
    ($own:ident take $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::take, [&mut], Changed<Taken>)
    };
    ($own:ident replace $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::replace, [&mut], Changed<Taken>, Moved<Stored>)
    };
    ($own:ident swap $callee:ident) => {
        $crate::__std_function!(@ $own $callee, ::core::mem::swap, [&mut], Changed<Swapped>, Changed<Swapped>)
    };
    ($own:ident $other:ident $callee:ident) => {
        $own::never::<$own::NoSummary>()
    };
    (@ $own:ident $callee:ident, $entry:path, [$($borrow:tt)*], $first:ty $(, $second:ty)?) => {{
        use $own::{role::*, summary::*, Yes};
        let (entry, argument) = ($entry, $own::Ty::NEW);
        let _ = entry($($borrow)* $own::value(argument) $(, $own::never::<($second, _)>().1)?);
        let facts = $own::Ty::<Immediate<Summary<User, Yes, Yes, Roles<$first $(, Roles<$second>)?>>>>::NEW;
        $own::against(&$callee, entry, argument, facts).summary()
    }};
}
