//! Tells AddressSanitizer which slots are free. Empty unless built with `--cfg secretbuf_asan`.

use core::ptr::NonNull;

#[cfg(secretbuf_asan)]
// SAFETY: these are the signatures in `sanitizer/asan_interface.h`. Both only change the
// sanitizer's shadow memory.
unsafe extern "C" {
    safe fn __asan_poison_memory_region(start: NonNull<u8>, len: usize);
    safe fn __asan_unpoison_memory_region(start: NonNull<u8>, len: usize);
}

#[inline(always)]
pub(super) fn mark_free(_start: NonNull<u8>, _len: usize) {
    #[cfg(secretbuf_asan)]
    __asan_poison_memory_region(_start, _len);
}

#[inline(always)]
pub(super) fn mark_used(_start: NonNull<u8>, _len: usize) {
    #[cfg(secretbuf_asan)]
    __asan_unpoison_memory_region(_start, _len);
}
