//! What the scanner needs from the processor and the C library.

pub(super) fn page_size() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// The vector registers, copied to memory as a signal or a core dump would.
///
/// XSAVE needs 2,696 bytes, aligned to 64, for all up to AVX-512.
#[repr(C, align(64))]
pub(super) struct Snapshot(pub(super) [u8; 2752]);

impl Snapshot {
    pub(super) const EMPTY: Self = Self([0; 2752]);

    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn take(&mut self) {
        /// The SSE and AVX registers, and both halves of AVX-512's.
        const VECTOR_STATE: u32 = 0b1100_0110;

        let area = self.0.as_mut_ptr();
        if std::is_x86_feature_detected!("avx") {
            // SAFETY: AVX implies XSAVE. The area is aligned and large enough for these components.
            unsafe {
                core::arch::asm!("xsave [{}]", in(reg) area, in("eax") VECTOR_STATE, in("edx") 0, options(nostack))
            };
        } else {
            // SAFETY: every x86-64 processor has FXSAVE, which writes 512 bytes aligned to 16.
            unsafe { core::arch::asm!("fxsave [{}]", in(reg) area, options(nostack)) };
        }
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    pub(super) fn take(&mut self) {
        // SAFETY: this writes 512 bytes, all within the area, and changes only its pointer.
        unsafe {
            core::arch::asm!(
                ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
                "str q\\n, [{0}], #16",
                ".endr",
                inout(reg) self.0.as_mut_ptr() => _,
                options(nostack),
            );
        }
    }

    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    pub(super) fn take(&mut self) {}
}
