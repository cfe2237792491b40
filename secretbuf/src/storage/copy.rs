//! Copies that leave nothing in registers.

use super::registers;

/// As `target.copy_from_slice(source)`, then clears the registers that carried the bytes.
#[inline(always)]
#[track_caller]
pub(crate) fn copy(target: &mut [u8], source: &[u8]) {
    assert!(
        target.len() == source.len(),
        "source slice length does not match the secret's length"
    );
    if !short::copy_key(target, source) {
        copy_longer(target, source);
    }
}

// Not inlined: a copy of a known length could go through registers that `clear` must preserve.
#[inline(never)]
fn copy_longer(target: &mut [u8], source: &[u8]) {
    if !short::copy_long_key(target, source) {
        copy_then_clear(target, source);
    }
}

#[inline(never)]
fn copy_then_clear(target: &mut [u8], source: &[u8]) {
    target.copy_from_slice(source);
    registers::clear();
}

/// For short secrets, naming one register and clearing it costs far less than clearing them all.
///
/// Each function says whether the length was one that it copies.
#[cfg(all(
    target_arch = "x86_64",
    target_feature = "sse2",
    target_pointer_width = "64"
))]
mod short {
    /// Copies up to four times `$width` bytes with no branch, in four pieces that may overlap.
    /// `$step` moves the piece at `\at`, and `$clear` zeroes the register that it used.
    macro_rules! four_pieces {
        ($to:ident, $from:ident, $len:ident, $width:literal, $class:ident: $($step:literal),+; $clear:literal) => {{
            let last = $len - $width;
            let second = last.min($width);
            core::arch::asm!(
                ".irp at,0,{second},{third},{last}", $($step,)+ ".endr",
                $clear,
                to = in(reg) $to,
                from = in(reg) $from,
                second = in(reg) second,
                third = in(reg) last - second,
                last = in(reg) last,
                lane = out($class) _,
                options(nostack),
            )
        }};
    }

    /// Copies up to twice `$half` bytes, as `$half` from either end. Needs AVX.
    macro_rules! both_ends {
        ($to:ident, $from:ident, $len:ident, $half:literal, $offsets:literal) => {
            core::arch::asm!(
                ".irp end,0,{tail}",
                concat!(".irp at,", $offsets),
                r"vmovups ymm0, [{from} + \end + \at]",
                r"vmovups [{to} + \end + \at], ymm0",
                ".endr",
                ".endr",
                "vxorps xmm0, xmm0, xmm0",
                "vzeroupper",
                to = in(reg) $to,
                from = in(reg) $from,
                tail = in(reg) $len - $half,
                clobber_abi("C"),
                options(nostack),
            )
        };
    }

    #[inline(always)]
    pub(super) fn copy_key(target: &mut [u8], source: &[u8]) -> bool {
        let len = source.len().min(target.len());
        let (to, from) = (target.as_mut_ptr(), source.as_ptr());
        // SAFETY: both slices hold `len` bytes. In each arm `len` is at least the width, and no
        // piece starts after `len - width`.
        unsafe {
            match len {
                16..=64 => four_pieces!(to, from, len, 16, xmm_reg:
                    r"movups {lane}, [{from} + \at]", r"movups [{to} + \at], {lane}";
                    "xorps {lane}, {lane}"),
                4..=15 => four_pieces!(to, from, len, 4, reg:
                    r"mov {lane:e}, [{from} + \at]", r"mov [{to} + \at], {lane:e}";
                    "xor {lane:e}, {lane:e}"),
                1..=3 => four_pieces!(to, from, len, 1, reg:
                    r"movzx {lane:e}, byte ptr [{from} + \at]", r"mov [{to} + \at], {lane:l}";
                    "xor {lane:e}, {lane:e}"),
                _ => return false,
            }
        }
        true
    }

    #[inline(always)]
    pub(super) fn copy_long_key(target: &mut [u8], source: &[u8]) -> bool {
        let len = source.len().min(target.len());
        let (to, from) = (target.as_mut_ptr(), source.as_ptr());
        // SAFETY: both slices hold `len` bytes, and the arms that copy have AVX and more than a half.
        unsafe {
            match len {
                _ if !super::registers::has_avx() => return false,
                65..=128 => both_ends!(to, from, len, 64, "0,32"),
                129..=256 => both_ends!(to, from, len, 128, "0,32,64,96"),
                _ => return false,
            }
        }
        true
    }
}

#[cfg(not(all(
    target_arch = "x86_64",
    target_feature = "sse2",
    target_pointer_width = "64"
)))]
mod short {
    pub(super) use copy_key as copy_long_key;

    #[inline(always)]
    pub(super) fn copy_key(_: &mut [u8], _: &[u8]) -> bool {
        false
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
