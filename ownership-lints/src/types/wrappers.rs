//! std's holders of one value, which pass its facts on.

use super::custody::{Loose, Mutable, Optional};
use super::proof::Secrets;
use super::{Facts, Ownership};
use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::{Cell, OnceCell, RefCell};
use core::pin::Pin;

// SAFETY: the value is dropped right after any release, and `None` holds nothing.
#[diagnostic::do_not_recommend]
unsafe impl<T: Ownership<Secrets<Count, Route>>, Count, Route> Ownership<Secrets<Count, Route>>
    for Option<T>
{
    type Kind = T::Kind;
    type Custody = Optional<T::Custody>;
    const FACTS: Facts = T::FACTS.removable();

    #[inline]
    unsafe fn release_secrets(this: &mut Self) {
        if let (false, Some(value)) = (const { T::FACTS.drops_in_order() }, &mut *this) {
            // SAFETY: the value is dropped next or, after a panic, with `this`.
            unsafe { T::release_secrets(value) };
        }
        *this = None;
    }

    fn holds_live_secret(this: &Self) -> bool {
        this.is_some()
    }
}

/// `reach` gives the value only if the wrapper is its sole owner. `peek` asks whether it is live,
/// and one that cannot be seen just now counts as live.
macro_rules! wrapper {
    (
        [$($bounds:tt)*] $wrapper:ty, $custody:ty, $facts:expr,
        reach: |$unique:ident| $reach:expr,
        peek: |$shared:pat_param| $peek:expr $(,)?
    ) => {
        // SAFETY: no other handle reaches the value, and the wrapper's drop only drops it.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Ownership<Secrets<Count, Route>> $($bounds)*, Count, Route>
            Ownership<Secrets<Count, Route>> for $wrapper
        {
            type Kind = T::Kind;
            type Custody = $custody;
            const FACTS: Facts = $facts;

            #[inline]
            unsafe fn release_secrets($unique: &mut Self) {
                let value: Option<&mut T> = $reach;
                if let Some(value) = value {
                    // SAFETY: the caller's promise covers what the wrapper owns alone.
                    unsafe { T::release_secrets(value) };
                }
            }

            fn holds_live_secret($shared: &Self) -> bool {
                $peek
            }
        }
    };
}

wrapper! {
    [+ ?Sized] Box<T>, T::Custody, T::FACTS,
    reach: |this| Some(this),
    peek: |this| T::holds_live_secret(this),
}
wrapper! {
    [+ Unpin + ?Sized] Pin<Box<T>>, T::Custody, T::FACTS,
    reach: |this| Some(this),
    peek: |this| T::holds_live_secret(this),
}
wrapper! {
    [+ ?Sized] Rc<T>, Loose, T::FACTS.shared(),
    reach: |this| Rc::get_mut(this),
    peek: |this| T::holds_live_secret(this),
}
#[cfg(target_has_atomic = "ptr")]
wrapper! {
    [+ ?Sized] alloc::sync::Arc<T>, Loose, T::FACTS.shared(),
    reach: |this| alloc::sync::Arc::get_mut(this),
    peek: |this| T::holds_live_secret(this),
}
wrapper! {
    [+ ?Sized] Cell<T>, Mutable<T::Custody>, T::FACTS,
    reach: |this| Some(this.get_mut()),
    peek: |_| true,
}
wrapper! {
    [+ ?Sized] RefCell<T>, Mutable<T::Custody>, T::FACTS,
    reach: |this| Some(this.get_mut()),
    peek: |this| this.try_borrow().map_or(true, |value| T::holds_live_secret(&value)),
}
wrapper! {
    [] OnceCell<T>, Optional<T::Custody>, T::FACTS,
    reach: |this| this.get_mut(),
    peek: |this| this.get().is_some(),
}

#[cfg(feature = "std")]
mod locks {
    use super::{Facts, Mutable, Optional, Ownership, Secrets};
    use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

    wrapper! {
        [+ ?Sized] Mutex<T>, Mutable<T::Custody>, T::FACTS,
        reach: |this| Some(this.get_mut().unwrap_or_else(PoisonError::into_inner)),
        peek: |this| this.try_lock().map_or(true, |value| T::holds_live_secret(&value)),
    }
    wrapper! {
        [+ ?Sized] RwLock<T>, Mutable<T::Custody>, T::FACTS,
        reach: |this| Some(this.get_mut().unwrap_or_else(PoisonError::into_inner)),
        peek: |this| this.try_read().map_or(true, |value| T::holds_live_secret(&value)),
    }
    wrapper! {
        [] OnceLock<T>, Optional<T::Custody>, T::FACTS,
        reach: |this| this.get_mut(),
        peek: |this| this.get().is_some(),
    }
}
