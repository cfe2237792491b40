//! Erases what a computation leaves in the registers and on the stack.

#![cfg_attr(
    not(feature = "std"),
    allow(
        dead_code,
        reason = "without `std`, only some features use the shared parts"
    )
)]

pub(crate) mod bounds;
mod erase;
mod with_secret;

use core::hint::black_box;
use core::mem::MaybeUninit;

use crate::storage::registers;

/// How many bytes of stack [`scrub`] erases.
///
/// Ed25519 signing uses about 3 KB in a release build and 21 KB in a debug build.
pub const SCRUB_DEPTH: usize = 32 * 1024;

/// What [`scrub`] erases where it cannot learn how large the stack is.
const DEPTH_ON_UNKNOWN_STACK: usize = 4 * 1024;

/// Runs `f`, then erases the scratch registers and the stack that `f` ran on, also when `f` panics.
///
/// Ciphers and hashes leave keys, midstates and nonces in dead stack frames, where no destructor
/// reaches them. This erases [`SCRUB_DEPTH`] bytes below the caller, or all that the thread has
/// left if that is less. Use [`scrub_to_depth`] for work that goes deeper.
///
/// ```
/// use hmac::{Hmac, KeyInit, Mac};
/// use secretbuf::{SecretBuf, scrub};
///
/// let key = SecretBuf::from(&b"an example key"[..]);
/// let tag = scrub(|| {
///     let mac = Hmac::<sha2::Sha256>::new_from_slice(key.expose_secret()).unwrap();
///     mac.chain_update(b"message").finalize().into_bytes()
/// });
/// ```
///
/// # Limits
///
/// - The result of `f` and what `f` captures live in the caller's frame, which is not erased.
///   Return a secret type, never an array or a cipher state that holds a key.
/// - The heap, other threads and an alternate signal stack are not erased.
/// - On a coroutine's own stack, without `std`, and on systems other than Linux, Android, Apple's
///   and Windows, the size of the stack is unknown and 4 KiB are erased.
/// - Registers are erased on x86-64 and AArch64 only.
/// - A thread's first call asks the C library for the stack's bounds, which is not
///   async-signal-safe, unless it runs on an alternate signal stack.
#[inline]
#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
pub fn scrub<R>(f: impl FnOnce() -> R) -> R {
    let _eraser = Eraser {
        depth: SCRUB_DEPTH,
        depth_on_unknown_stack: DEPTH_ON_UNKNOWN_STACK,
    };
    call_below_gap(f)
}

/// As [`scrub`], but erases `depth` bytes of stack, or all that the thread has left if that is less.
///
/// Where the size of the stack is unknown, `depth` is taken at its word: the call needs that much
/// stack, as a function with a local array of that size would.
///
/// ```
/// let sum = secretbuf::scrub_to_depth(256 * 1024, || 1 + 1);
/// assert_eq!(sum, 2);
/// ```
#[inline]
#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
pub fn scrub_to_depth<R>(depth: usize, f: impl FnOnce() -> R) -> R {
    let _eraser = Eraser {
        depth,
        depth_on_unknown_stack: depth,
    };
    call_below_gap(f)
}

/// As [`scrub`], for the library's own shallow loops over `len` bytes.
///
/// Erasing 32 KiB would take several times as long as decoding a key. Unoptimized frames are
/// large, and a long loop may be interrupted by a signal, so those get the whole depth.
#[inline]
pub(crate) fn scrub_shallow<R>(len: usize, f: impl FnOnce() -> R) -> R {
    const LONGEST_SHORT_INPUT: usize = 4096;

    if cfg!(debug_assertions) || len > LONGEST_SHORT_INPUT {
        return scrub(f);
    }
    let _eraser = ShallowEraser;
    call(f)
}

/// Erases when dropped, so that returning and unwinding take one path.
struct Eraser {
    depth: usize,
    depth_on_unknown_stack: usize,
}

impl Drop for Eraser {
    #[inline(never)]
    fn drop(&mut self) {
        // Registers go first: a signal between the two steps would spill them to the clean stack.
        registers::clear();
        let top = bounds::stack_position();
        match bounds::stack_floor(top, self.depth) {
            Some(floor) => erase::down_to(top.saturating_sub(self.depth).max(floor), floor),
            None => erase::down_to(top.saturating_sub(self.depth_on_unknown_stack), 0),
        }
    }
}

struct ShallowEraser;

impl Drop for ShallowEraser {
    #[inline]
    fn drop(&mut self) {
        registers::clear();
        erase::one_frame::<512>();
    }
}

/// Stack that lies unused above `f`. The eraser's own frames fall within it, so the slots that they
/// never write cannot shelter a byte of `f`'s.
struct Gap(MaybeUninit<[u8; 512]>);

impl Drop for Gap {
    #[inline]
    fn drop(&mut self) {
        black_box(&mut self.0);
    }
}

// Both calls are tail expressions, so even a debug build writes the result straight to the caller.
#[inline(never)]
fn call_below_gap<R>(f: impl FnOnce() -> R) -> R {
    let _gap = Gap(MaybeUninit::uninit());
    call(f)
}

#[inline(never)]
fn call<R>(f: impl FnOnce() -> R) -> R {
    f()
}
