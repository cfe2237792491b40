//! Comparison that reads every byte, whatever it finds.

#![forbid(unsafe_code)]

use super::registers;

/// Whether the slices are equal, in time that depends only on their lengths.
// Not inlined, so that the bytes pass only through registers that `clear` reaches.
#[inline(never)]
pub(crate) fn equal(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut difference = 0;
    for (left, right) in left.iter().zip(right) {
        difference |= left ^ right;
    }
    // The optimizer must produce the whole value, so it cannot stop at the first mismatch.
    let difference: u8 = core::hint::black_box(difference);
    registers::clear();
    difference == 0
}
