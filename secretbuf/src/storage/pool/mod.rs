//! The locked pool: per-thread spares over a shared depot of chunks.

mod chunk;
mod class;
mod depot;
#[cfg(all(unix, not(target_family = "wasm")))]
mod fork;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod process_end;
mod protection;
#[cfg(feature = "testing")]
pub(crate) mod recording;
mod sanitizer;
mod shelf;
mod spares;

pub use protection::{Protection, protection, require_locking};

use super::StorageError;
use class::Class;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use depot::Depot;

/// Set while locking is required and some thread's spares may lie in an unlocked chunk.
static DISTRUST_SPARES: AtomicBool = AtomicBool::new(false);

/// Hands out `capacity` zero bytes. `capacity` is not zero.
#[inline(always)]
pub(super) fn acquire(capacity: usize) -> Result<NonNull<u8>, StorageError> {
    let spare = if DISTRUST_SPARES.load(Relaxed) {
        None
    } else {
        spares::pop(Class::of(capacity))
    };
    let slot = match spare {
        Some(slot) => slot,
        None => acquire_from_depot(capacity)?,
    };
    sanitizer::mark_used(slot, capacity);
    Ok(slot)
}

/// Takes wiped storage back.
///
/// # Safety
///
/// `slot` came from `acquire(capacity)`, is all zero, and is not used again.
#[inline(always)]
pub(super) unsafe fn release(slot: NonNull<u8>, capacity: usize) {
    if spares::push(Class::of(capacity), slot) {
        sanitizer::mark_free(slot, capacity);
    } else {
        // SAFETY: the caller's promise.
        unsafe { release_to_depot(slot, capacity) };
    }
}

#[inline(never)]
fn acquire_from_depot(capacity: usize) -> Result<NonNull<u8>, StorageError> {
    #[cfg(all(unix, not(target_family = "wasm")))]
    fork::keep_handlers_linked();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    process_end::arm();
    open_spares(Class::of(capacity));

    let mut depot = depot::lock();
    if DISTRUST_SPARES.load(Relaxed) {
        spares::return_all(&mut depot);
        renew_trust(&depot);
    }
    let chunk = depot.chunk_with_room(capacity, spares::return_all)?;
    let slot = chunk
        .take()
        .ok_or(StorageError::OutOfMemory { bytes: capacity })?;
    spares::fill_half(chunk);
    Ok(slot)
}

/// # Safety
///
/// As for [`release`].
#[inline(never)]
unsafe fn release_to_depot(slot: NonNull<u8>, capacity: usize) {
    #[cfg(feature = "testing")]
    // SAFETY: the slot is still the caller's, and holds `capacity` initialized bytes.
    recording::note(unsafe { core::slice::from_raw_parts(slot.as_ptr(), capacity) });
    sanitizer::mark_free(slot, capacity);
    let class = Class::of(capacity);

    let mut depot = depot::lock();
    let is_draining = depot.shelf(class).is_draining(slot, spares::DEPTH);
    depot.give_back(class, slot);
    if is_draining {
        // After a burst, each spare would keep a chunk of its own mapped and locked.
        spares::close(class, &mut depot);
    } else {
        spares::return_half(class, &mut depot);
        drop(depot);
        open_spares(class);
    }
}

/// Call it without the depot's lock: a thread's first call takes the dynamic loader's.
fn open_spares(class: Class) {
    // A recording thread keeps no spares, so the fast path needs no hook.
    #[cfg(feature = "testing")]
    if recording::is_on() {
        return;
    }
    spares::open(class);
}

fn renew_trust(depot: &Depot) {
    DISTRUST_SPARES.store(depot.locking_required && depot.refusal.is_some(), Relaxed);
}
