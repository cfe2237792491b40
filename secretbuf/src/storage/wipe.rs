//! Zeroing that the optimizer cannot remove.
//!
//! Every write is zeroize's slice path: a fill held in place by a barrier.

#![forbid(unsafe_code)]

use alloc::vec::Vec;
use zeroize::Zeroize;

/// Zeroes all of `bytes`.
#[inline]
pub(crate) fn wipe(bytes: &mut [u8]) {
    match bytes.len() {
        16..=32 => wipe_ends::<16>(bytes),
        33..=64 => wipe_ends::<32>(bytes),
        _ => wipe_any(bytes),
    }
}

/// Zeroes the whole capacity of `bytes`, then frees it.
pub(crate) fn wipe_vec(mut bytes: Vec<u8>) {
    // `Vec::zeroize` writes the initialized part one byte at a time.
    bytes.clear();
    bytes.spare_capacity_mut().zeroize();
}

#[inline]
fn wipe_any(bytes: &mut [u8]) {
    match bytes.len() {
        65..=128 => wipe_ends::<64>(bytes),
        129..=256 => wipe_ends::<128>(bytes),
        _ => bytes.zeroize(),
    }
}

/// Covers `N..=2 * N` bytes with two fills of a fixed size, which compile to wide stores.
#[inline(always)]
fn wipe_ends<const N: usize>(bytes: &mut [u8]) {
    let tail = bytes.len() - N;
    bytes[..N].zeroize();
    bytes[tail..][..N].zeroize();
}

#[cfg(test)]
mod tests {
    #[test]
    fn wipes_each_length_and_nothing_around_it() {
        for len in 0..600 {
            let mut bytes = alloc::vec![0xff_u8; len + 2];
            super::wipe(&mut bytes[1..=len]);
            assert!(bytes[1..=len].iter().all(|&byte| byte == 0), "length {len}");
            assert_eq!((bytes[0], bytes[len + 1]), (0xff, 0xff), "length {len}");
        }
    }
}
