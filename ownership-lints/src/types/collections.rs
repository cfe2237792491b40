//! Arrays, slices and std's collections.

use super::custody::Optional;
use super::kind::Kind;
use super::proof::Secrets;
use super::{Facts, Ownership};
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::vec::Vec;

/// Calls `step` until it returns `false`, and goes on during unwinding if a call panics.
#[inline]
fn finish(step: impl FnMut() -> bool) {
    struct Rest<Step: FnMut() -> bool>(Option<Step>);

    impl<Step: FnMut() -> bool> Rest<Step> {
        #[inline]
        fn run(&mut self) {
            while self.0.as_mut().is_some_and(|step| step()) {}
            self.0 = None;
        }
    }

    impl<Step: FnMut() -> bool> Drop for Rest<Step> {
        #[inline]
        fn drop(&mut self) {
            self.run();
        }
    }

    Rest(Some(step)).run();
}

/// # Safety
///
/// As for `release_secrets`, for each value.
#[inline]
unsafe fn release_each<'a, T: Ownership<Proof> + 'a, Proof>(
    mut values: impl Iterator<Item = &'a mut T>,
) {
    // SAFETY: the caller's promise.
    let release = |value| unsafe { T::release_secrets(value) };
    finish(|| values.next().map(release).is_some());
}

macro_rules! row {
    ([$($generics:tt)*] $row:ty, $kind:ty, $custody:ty, $facts:expr) => {
        // SAFETY: the row owns its elements, and its drop only drops them.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Ownership<Secrets<Count, Route>>, Count, Route, $($generics)*>
            Ownership<Secrets<Count, Route>> for $row
        {
            type Kind = $kind;
            type Custody = $custody;
            const FACTS: Facts = $facts;

            #[inline]
            unsafe fn release_secrets(this: &mut Self) {
                // SAFETY: the caller's promise covers the elements.
                unsafe { release_each::<T, Secrets<Count, Route>>(this.iter_mut().rev()) };
            }

            fn holds_live_secret(this: &Self) -> bool {
                this.iter().any(T::holds_live_secret)
            }
        }
    };
}

row!([const N: usize] [T; N], T::Kind, T::Custody, T::FACTS.repeated());
row!(
    [][T],
    <T::Kind as Kind>::Many,
    Optional<T::Custody>,
    T::FACTS.collected()
);

/// `values` yields the elements in the order of their release. `remove` drops some or all of them
/// where they lie, so that no copy of an inline secret stays behind.
macro_rules! collection {
    (
        [$($generics:tt)*] $collection:ty, |$this:ident|
        values: $values:expr,
        remove: $remove:expr $(,)?
    ) => {
        // SAFETY: the collection owns its elements. After their release it only drops them, and
        // neither compares nor hashes them.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Ownership<Secrets<Count, Route>>, Count, Route, $($generics)*>
            Ownership<Secrets<Count, Route>> for $collection
        {
            type Kind = <T::Kind as Kind>::Many;
            type Custody = Optional<T::Custody>;
            const FACTS: Facts = T::FACTS.removable().collected();

            unsafe fn release_secrets($this: &mut Self) {
                if !T::FACTS.drops_in_order() {
                    let values = $values;
                    // SAFETY: the elements are dropped next or, after a panic, with the collection.
                    unsafe { release_each::<T, Secrets<Count, Route>>(values) };
                }
                finish(|| {
                    $remove;
                    !$this.is_empty()
                });
            }

            fn holds_live_secret(this: &Self) -> bool {
                !this.is_empty()
            }
        }
    };
}

collection! {
    [] Vec<T>, |this|
    values: this.iter_mut().rev(),
    remove: this.truncate(this.len().saturating_sub(1)),
}
collection! {
    [] VecDeque<T>, |this|
    values: this.iter_mut().rev(),
    remove: this.truncate(this.len().saturating_sub(1)),
}
collection! {
    [] LinkedList<T>, |this|
    values: this.iter_mut().rev(),
    remove: this.clear(),
}
collection! {
    [Key] BTreeMap<Key, T>, |this|
    values: this.values_mut(),
    remove: this.clear(),
}
#[cfg(feature = "std")]
collection! {
    [Key, Hasher] std::collections::HashMap<Key, T, Hasher>, |this|
    values: this.values_mut(),
    remove: this.clear(),
}
// These lend no `&mut` to their elements.
collection! {
    [] BTreeSet<T>, |this|
    values: core::iter::empty(),
    remove: this.clear(),
}
collection! {
    [] BinaryHeap<T>, |this|
    values: core::iter::empty(),
    remove: this.clear(),
}
#[cfg(feature = "std")]
collection! {
    [Hasher] std::collections::HashSet<T, Hasher>, |this|
    values: core::iter::empty(),
    remove: this.clear(),
}
