//! Types that own no secret of ours: plain data, views, and foreign secrets.

use super::proof::{
    Borrowed, ByContents, ByCopy, BySend, Secrets, Unproven, Vouched, WipedBy, Wiper,
};
use super::{Class, Facts, Ownership, custody, kind};
use alloc::boxed::Box;
use alloc::rc::{self, Rc};
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, Ref, RefCell, RefMut};

macro_rules! owns_no_secret {
    ($kind:ident, $custody:ident, $facts:expr, $proof:ty: $([$($generics:tt)*] $type:ty),+ $(,)?) => {$(
        // SAFETY: nothing is released.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Ownership<$proof> for $type {
            type Kind = kind::$kind;
            type Custody = custody::$custody;
            const FACTS: Facts = $facts;
        }
    )+};
}

owns_no_secret!(Plain, Empty, Facts::plain(Class::Copy), ByCopy: [T: Copy] T);
owns_no_secret!(Plain, Empty, Facts::plain(Class::Owned), BySend: [T: Send + ?Sized] T);
owns_no_secret!(Plain, Empty, Facts::plain(Class::Owned), Vouched: [T: ?Sized] T);
owns_no_secret!(Unproven, Loose, Facts::plain(Class::Unproven), Unproven: [T: ?Sized] T);
owns_no_secret!(Plain, Empty, Facts::plain(Class::Owned), ByContents:
    [T: Send + ?Sized] Rc<T>,
    [T: Send + ?Sized] rc::Weak<T>,
    [T: Ownership<ByContents>] Option<T>,
    [T: Ownership<ByContents>] Box<T>,
    [T: Ownership<ByContents>] Vec<T>,
    [T: Ownership<ByContents>] Cell<T>,
    [T: Ownership<ByContents>] OnceCell<T>,
    [T: Ownership<ByContents>] RefCell<T>,
);
owns_no_secret!(View, Empty, Facts::plain(Class::View), Borrowed: [T: Ownership<Borrowed>] Option<T>);

/// A view does not read the facts of its target, which may be the type that holds the view.
macro_rules! views_of_secrets {
    ($($view:ty),+) => {
        owns_no_secret!(View, Loose, Facts::VIEW_OF_SECRET, Secrets<Count, Route>:
            $([T: Ownership<Secrets<Count, Route>> + ?Sized, Count, Route] $view),+
        );
    };
}

macro_rules! views {
    ($($view:ty),+) => {
        views_of_secrets!($($view),+);
        owns_no_secret!(View, Empty, Facts::plain(Class::View), Borrowed: $([T: ?Sized] $view),+);
    };
}

views!(&T, &mut T, Ref<'_, T>, RefMut<'_, T>);
#[cfg(feature = "std")]
views!(
    std::sync::MutexGuard<'_, T>,
    std::sync::RwLockReadGuard<'_, T>,
    std::sync::RwLockWriteGuard<'_, T>
);
views_of_secrets!(rc::Weak<T>);
#[cfg(target_has_atomic = "ptr")]
views_of_secrets!(alloc::sync::Weak<T>);

// SAFETY: no secret of ours is emptied. The wipe is the foreign type's own safe code, which the
// field's author asked for.
#[diagnostic::do_not_recommend]
unsafe impl<T: ?Sized, W: Wiper<T>> Ownership<WipedBy<W>> for T {
    type Kind = kind::Secret;
    type Custody = custody::Firm;
    const FACTS: Facts = Facts::FOREIGN_SECRET;

    #[inline]
    unsafe fn release_secrets(this: &mut Self) {
        W::wipe(this);
    }

    fn holds_live_secret(_this: &Self) -> bool {
        true
    }
}
