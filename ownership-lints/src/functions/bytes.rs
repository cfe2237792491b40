//! The questions that follow the bytes which `with_secret` lends.

use super::ladder::{Pair, question};
use super::{No, Yes};
use crate::Ownership;
use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::{FromUtf8Error, String};
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};
use core::ops::Deref;

macro_rules! implement {
    ($trait:ident: $([$($generics:tt)*] $type:ty),+ $(,)?) => {
        $(impl<$($generics)*> $trait for $type {})+
    };
    ($trait:ident: $($type:ty),+) => { $(impl $trait for $type {})+ };
}

/// A type of std that can hold a copy of some bytes.
pub trait Standard {}

implement!(Standard: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, f32, f64, char);
implement!(Standard: str, String, CString, core::ffi::CStr, FromUtf8Error);
implement!(Standard:
    [T] [T], [T, const N: usize] [T; N], [T] Vec<T>, [T] VecDeque<T>, [T] LinkedList<T>,
    [T] BTreeSet<T>, [T] BinaryHeap<T>, [K, V] BTreeMap<K, V>, [T] Option<T>, [T, E] Result<T, E>,
    [T: Standard + ?Sized] Box<T>, [T: Standard + ?Sized] Rc<T>, [T: ToOwned + ?Sized] Cow<'_, T>,
    [T: Standard + ?Sized] &T, [T: Standard + ?Sized] &mut T, [T: ?Sized] *const T, [T: ?Sized] *mut T,
    [T] Cell<T>, [T] RefCell<T>, [T] OnceCell<T>, [A, B] (A, B), [A, B, C] (A, B, C),
    [] core::fmt::Arguments<'_>,
);
#[cfg(target_has_atomic = "ptr")]
implement!(Standard: [T: Standard + ?Sized] alloc::sync::Arc<T>);
#[cfg(feature = "std")]
mod in_std {
    use super::Standard;
    use std::collections::{HashMap, HashSet};
    use std::sync::{OnceLock, mpsc};

    implement!(Standard: std::ffi::OsStr, std::ffi::OsString, std::process::Command);
    implement!(Standard: std::path::Path, std::path::PathBuf, std::net::UdpSocket, std::io::Error);
    implement!(Standard:
        [K, V, S] HashMap<K, V, S>, [T, S] HashSet<T, S>, [T] OnceLock<T>, [T] std::io::Cursor<T>,
        [T] mpsc::Sender<T>, [T] mpsc::SyncSender<T>,
    );
}

/// A result that tells an outcome, and holds no bytes.
pub trait Measure {}

implement!(Measure: (), bool);
implement!(Measure: [T: Measure] Option<T>, [T: Measure, E] Result<T, E>);

/// What a type is to lent bytes.
pub struct Handling<Copies, Holds> {
    /// Its methods are std's, so they copy bytes and do not use them up.
    pub copies_bytes: Copies,
    /// As the result of such a method, it may hold the bytes.
    pub holds_bytes: Holds,
}

question! {
    /// The `Handling` of a peeled type.
    handling {
        [T: Measure + ?Sized] T => Handling<Yes, No>;
        [T: Standard + ?Sized] T => Handling<Yes, Yes>;
        [T: Iterator + ?Sized] T => Handling<Yes, Yes>;
        [T: Deref<Target: Standard> + ?Sized] T => Handling<Yes, Yes>;
        [T: ?Sized] T => Handling<No, No>;
    }
}

/// Bytes or text, or any rows of them or references to them.
pub trait Bytes {}

implement!(Bytes: u8, str, String);
implement!(Bytes: [T: Bytes] [T], [T: Bytes, const N: usize] [T; N], [T: Bytes] Vec<T>);
implement!(Bytes: [T: Bytes + ?Sized] &T, [T: Bytes + ?Sized] &mut T);

question! {
    /// Whether a secret has become bytes, as a `Deref` or an `Index` impl can make it do.
    coerces {
        [From: Ownership + ?Sized, To: Bytes + ?Sized] Pair<From, To> => Yes;
        [T] T => No;
    }
}

question! {
    /// Whether a peeled type is a secret that can be coerced to bytes.
    can_coerce {
        [T: Ownership + Deref<Target: Bytes> + ?Sized] T => Yes;
        [T: ?Sized] T => No;
    }
}
