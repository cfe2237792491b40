//! What the OS has granted, and insisting on it.

#![forbid(unsafe_code)]

use super::class::Class;
use super::depot::{self, Depot};
use super::spares;
use crate::storage::{GRANULE, StorageError, os};

/// How the OS protects this process's secrets, at the time of the call to [`protection`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Protection {
    /// Every live secret is locked in RAM, and the next key will be.
    pub locked: bool,
    /// Every live secret is left out of core dumps.
    pub excluded_from_dumps: bool,
    /// Inaccessible pages fence the pool's mappings.
    pub guard_pages: bool,
    /// Bytes in locked mappings that have a slot in use.
    pub locked_bytes: usize,
    /// Bytes in such mappings that the OS refused to lock.
    pub unlocked_bytes: usize,
}

/// Reports how the OS protects this process's secrets.
///
/// When the OS refuses to lock, secrets are still created and wiped, and this is where it shows.
/// The answer holds before the first secret too, so a program can check at start-up.
///
/// ```
/// if !secretbuf::protection().locked {
///     eprintln!("keys may reach swap: raise `ulimit -l`");
/// }
/// ```
#[must_use]
pub fn protection() -> Protection {
    survey(&mut depot::lock()).0
}

/// From now on, refuses to create a secret that cannot be locked in RAM.
///
/// The `try_` forms and the readers then return [`StorageError::LockRefused`], and the other
/// constructors panic. This holds for the whole process and cannot be undone.
///
/// # Errors
///
/// If a live secret cannot be locked, or a new key could not be. The requirement holds all the same.
pub fn require_locking() -> Result<(), StorageError> {
    let mut depot = depot::lock();
    depot.locking_required = true;
    let (_, outcome) = survey(&mut depot);
    super::renew_trust(&depot);
    outcome
}

/// Looks at the chunks while holding a key's slot, so that an empty pool is no proof of anything.
fn survey(depot: &mut Depot) -> (Protection, Result<(), StorageError>) {
    const KEY_LEN: usize = 2 * GRANULE;
    spares::return_all(depot);
    let probe = depot
        .chunk_with_room(KEY_LEN, spares::return_all)
        .map(|chunk| chunk.take());
    depot.lock_all();

    let outcome = probe.and(depot.refusal.map_or(Ok(()), Err));
    let excluded_from_dumps = depot.chunks().next().is_some()
        && depot
            .chunks()
            .all(|chunk| chunk.pages.is_excluded_from_dumps());
    if let Ok(Some(slot)) = probe {
        depot.give_back(Class::of(KEY_LEN), slot);
    }

    let bytes = |locked: bool| -> usize {
        depot
            .chunks()
            .filter(|chunk| chunk.locked == locked)
            .map(|chunk| chunk.pages.len())
            .sum()
    };
    let protection = Protection {
        locked: outcome.is_ok(),
        excluded_from_dumps,
        guard_pages: os::HAS_GUARD_PAGES,
        locked_bytes: bytes(true),
        unlocked_bytes: bytes(false),
    };
    (protection, outcome)
}
