//! Keeps the pool whole and locked across `fork`.

use super::depot::{self, Depot};
use core::cell::Cell;
use core::hint::black_box;
use core::mem::ManuallyDrop;
use std::sync::MutexGuard;

// Registered at load: at first use, it would race with another thread's `fork`.
#[used]
#[cfg_attr(
    target_vendor = "apple",
    unsafe(link_section = "__DATA,__mod_init_func")
)]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
static REGISTER_AT_LOAD: extern "C" fn() = register;

std::thread_local! {
    static HELD: Cell<Option<ManuallyDrop<MutexGuard<'static, Depot>>>> = const { Cell::new(None) };
}

/// A linker takes from a static library only the objects that something refers to.
pub(super) fn keep_handlers_linked() {
    black_box(&REGISTER_AT_LOAD);
}

extern "C" fn register() {
    // The depot allocates under its lock, so `fork` must take that lock before the allocator's.
    // Later handlers run first: make an allocator that starts lazily register now.
    let mut first_allocation = alloc::vec::Vec::<u8>::new();
    _ = first_allocation.try_reserve(1);
    drop(black_box(first_allocation));
    // SAFETY: the handlers take no arguments and do not unwind. The C library forgets them when it
    // unloads this object.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

extern "C" fn before() {
    HELD.set(Some(ManuallyDrop::new(depot::lock())));
}

extern "C" fn in_parent() {
    drop(take_held());
}

extern "C" fn in_child() {
    if let Some(mut depot) = take_held() {
        depot.lock_inherited();
        super::renew_trust(&depot);
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::process_end::follow_fork();
}

fn take_held() -> Option<MutexGuard<'static, Depot>> {
    HELD.take().map(ManuallyDrop::into_inner)
}
