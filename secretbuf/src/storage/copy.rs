//! Copies that leave nothing in registers.

use super::registers;

/// As `target.copy_from_slice(source)`, then clears the registers that carried the bytes.
#[inline]
#[track_caller]
pub(crate) fn copy(target: &mut [u8], source: &[u8]) {
    assert!(
        target.len() == source.len(),
        "source slice length does not match the secret's length"
    );
    #[cfg(all(
        target_arch = "x86_64",
        target_feature = "sse2",
        target_pointer_width = "64"
    ))]
    if short::copy(target, source) {
        return;
    }
    copy_then_clear(target, source);
}

// Not inlined: a copy of a known length could go through registers that `clear` must preserve.
#[inline(never)]
fn copy_then_clear(target: &mut [u8], source: &[u8]) {
    target.copy_from_slice(source);
    registers::clear();
}

/// For keys, naming one register and clearing it costs far less than clearing them all.
#[cfg(all(
    target_arch = "x86_64",
    target_feature = "sse2",
    target_pointer_width = "64"
))]
mod short {
    /// Copies `$width` bytes at each offset, through one register that is then zeroed.
    macro_rules! moves {
        ($to:ident, $from:ident, $len:ident, $op:literal, $($offset:literal),+) => {
            core::arch::asm!(
                $(
                    concat!($op, " {lane}, [{from} + ", $offset, "]"),
                    concat!($op, " [{to} + ", $offset, "], {lane}"),
                )+
                "xorps {lane}, {lane}",
                to = in(reg) $to,
                from = in(reg) $from,
                len = in(reg) $len,
                lane = out(xmm_reg) _,
                options(nostack, preserves_flags),
            )
        };
    }

    /// Copies slices of one length from 4 to 64 bytes; returns false for all others.
    #[inline(always)]
    pub(super) fn copy(target: &mut [u8], source: &[u8]) -> bool {
        let len = source.len().min(target.len());
        let (to, from) = (target.as_mut_ptr(), source.as_ptr());
        // SAFETY: both slices hold `len` bytes. Each arm moves 16 (`movups`), 8 (`movq`) or 4
        // (`movd`) bytes at offsets that lie within the least `len` that it matches.
        unsafe {
            match len {
                16..=32 => moves!(to, from, len, "movups", "0", "{len} - 16"),
                33..=64 => moves!(
                    to,
                    from,
                    len,
                    "movups",
                    "0",
                    "16",
                    "{len} - 32",
                    "{len} - 16"
                ),
                8..=15 => moves!(to, from, len, "movq", "0", "{len} - 8"),
                4..=7 => moves!(to, from, len, "movd", "0", "{len} - 4"),
                _ => return false,
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use alloc::{vec, vec::Vec};

    #[test]
    fn copies_each_length_and_nothing_around_it() {
        for len in 0..600 {
            let source: Vec<u8> = (0..len).map(|index| (index % 251) as u8).collect();
            let mut target = vec![0xff_u8; len + 2];
            super::copy(&mut target[1..=len], &source);
            assert_eq!(target[1..=len], source);
            assert_eq!((target[0], target[len + 1]), (0xff, 0xff), "length {len}");
        }
    }
}
