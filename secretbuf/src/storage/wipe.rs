//! Zeroing that the optimizer cannot remove.
//!
//! Small blocks take volatile stores. All else takes zeroize's slice path: a fill that a barrier
//! holds in place.

use super::{GRANULE, KEY_LIMIT};
use alloc::vec::Vec;
use core::ptr::NonNull;
use zeroize::Zeroize;

/// A granule, as the type that the processor stores in one instruction.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
type Lane = core::arch::x86_64::__m128i;
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
type Lane = u128;

/// Zeroes all of `bytes`.
#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    bytes.zeroize();
}

/// Zeroes the whole capacity of `bytes`, then frees it.
#[inline]
pub(crate) fn wipe_vec(mut bytes: Vec<u8>) {
    // `Vec::zeroize` writes the initialized part one byte at a time.
    bytes.clear();
    bytes.spare_capacity_mut().zeroize();
}

/// Zeroes a block's whole capacity.
///
/// # Safety
///
/// The caller owns `capacity` initialized bytes at `start`. Both are multiples of [`GRANULE`], and
/// `capacity` is not zero.
#[inline(always)]
pub(super) unsafe fn wipe_block(start: NonNull<u8>, capacity: usize) {
    // SAFETY: each arm stores whole granules from offset 0 to `capacity`, and none beyond.
    unsafe {
        match capacity {
            // Four stores and no branch. Below 64 bytes, some fall on the same granule.
            ..=KEY_LIMIT => {
                let half = capacity / 2;
                wipe_lanes::<1>(start);
                wipe_lanes::<1>(start.add((half - 1) / GRANULE * GRANULE));
                wipe_lanes::<1>(start.add(half / GRANULE * GRANULE));
                wipe_lanes::<1>(start.add(capacity - GRANULE));
            }
            65..=128 => {
                wipe_lanes::<4>(start);
                wipe_lanes::<4>(start.add(capacity - 64));
            }

            _ => wipe(core::slice::from_raw_parts_mut(start.as_ptr(), capacity)),
        }
    }
}

/// # Safety
///
/// The caller owns `COUNT` granules at `start`, which is aligned to one.
#[inline(always)]
unsafe fn wipe_lanes<const COUNT: usize>(start: NonNull<u8>) {
    for lane in 0..COUNT {
        // SAFETY: the caller's promise; all zeros is a valid `Lane`.
        unsafe {
            start
                .cast::<Lane>()
                .add(lane)
                .write_volatile(core::mem::zeroed())
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wipes_each_capacity_and_nothing_around_it() {
        #[repr(align(16))]
        struct Aligned([u8; 1024]);

        for capacity in (GRANULE..=512).step_by(GRANULE) {
            let Aligned(bytes) = &mut Aligned([0xff; 1024]);
            let block = GRANULE..GRANULE + capacity;
            // SAFETY: the range is ours, and starts and ends on a granule.
            unsafe { wipe_block(NonNull::from(&mut bytes[block.clone()]).cast(), capacity) };
            for (index, &byte) in bytes.iter().enumerate() {
                assert_eq!(byte == 0, block.contains(&index), "capacity {capacity}");
            }
        }
    }
}
