//! Types that hold no secret and no view of one, at any depth.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo};

/// The type is built from std's plain data alone.
///
/// A field is plain enough for the derive if it is `Send`: a `sync` secret hidden in it only loses
/// its turn in the drop order. A contract would be false, so contracts ask for this instead.
pub trait Inert {}

macro_rules! inert {
    ($($type:ty),+ $(,)?) => { $(impl Inert for $type {})+ };
}

macro_rules! inert_around {
    ($bounds:tt $($type:ty),+ $(,)?) => { $(inert_around!(@one $bounds $type);)+ };
    (@one [$($bounds:tt)*] $type:ty) => { impl<T: Inert $($bounds)*> Inert for $type {} };
}

macro_rules! inert_tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Inert, $($rest: Inert),*> Inert for ($first, $($rest,)*) {}
        inert_tuples!($($rest)*);
    };
}

inert!(u8, u16, u32, u64, u128, usize);
inert!(i8, i16, i32, i64, i128, isize);
inert!(f32, f64, bool, char, (), str, String, RangeFull);
inert!(core::convert::Infallible, core::time::Duration);
inert!(core::num::ParseIntError, alloc::string::FromUtf8Error);
#[cfg(feature = "std")]
inert!(std::path::Path, std::path::PathBuf, std::fs::File);
#[cfg(feature = "std")]
inert!(std::ffi::OsStr, std::ffi::OsString);
#[cfg(feature = "std")]
inert!(std::net::TcpStream, std::net::TcpListener, std::io::Error);

inert_around!([+ ?Sized] &T, &mut T, Box<T>, Rc<T>);
#[cfg(target_has_atomic = "ptr")]
inert_around!([+ ?Sized] alloc::sync::Arc<T>);
inert_around!([+ ToOwned<Owned: Inert> + ?Sized] Cow<'_, T>);
inert_around!([][T], Option<T>, Vec<T>, VecDeque<T>, BTreeSet<T>);
inert_around!([] Range<T>, RangeFrom<T>, RangeTo<T>, RangeInclusive<T>);
inert_around!([] core::slice::Iter<'_, T>, core::slice::IterMut<'_, T>);
inert_around!([, const N: usize] [T; N]);
inert_around!([, Other: Inert] Result<T, Other>, BTreeMap<T, Other>);
#[cfg(feature = "std")]
inert_around!([, Other: Inert] std::collections::HashMap<T, Other>);
inert_tuples!(A B C D E F G H);

impl<T: ?Sized> Inert for PhantomData<T> {}

/// Names `!`, the type of a call that does not return.
pub trait Returning {
    /// What the function returns.
    type Output;
}

impl<T> Returning for fn() -> T {
    type Output = T;
}

/// [`Inert`], or `!`. An impl of `Inert` itself for `!` would conflict with each of another crate's.
pub trait InertOrNever<Route> {}

impl<T: Inert + ?Sized> InertOrNever<()> for T {}
impl InertOrNever<fn()> for <fn() -> ! as Returning>::Output {}
