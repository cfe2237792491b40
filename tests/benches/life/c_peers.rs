//! The C libraries that also lock their secrets.

use crate::{KIB, MIB, ours, read};
use secretbuf::generic::Local;
use secretbuf_tests::bench::{Contender, Table, size};
use std::ffi::{c_char, c_int};
use std::hint::black_box;
use std::{ptr, slice};

#[link(name = "crypto")]
unsafe extern "C" {
    fn CRYPTO_secure_malloc_init(arena: usize, least: usize) -> c_int;
    fn CRYPTO_secure_malloc_done() -> c_int;
    fn CRYPTO_secure_malloc(len: usize, file: *const c_char, line: c_int) -> *mut u8;
    fn CRYPTO_secure_free(start: *mut u8, file: *const c_char, line: c_int);
}

#[link(name = "sodium")]
unsafe extern "C" {
    safe fn sodium_init() -> c_int;
    fn sodium_malloc(len: usize) -> *mut u8;
    fn sodium_free(start: *mut u8);
}

pub fn compare(table: &mut Table, source: &[u8]) {
    assert!(sodium_init() >= 0);
    for len in [32, 256, 4 * KIB, MIB, 64 * MIB] {
        let bytes = &source[..len];
        let secretbuf = || Contender::new("secretbuf", || ours::<Local>(bytes));

        // OpenSSL at its best: the block's buddy is held, so nothing is split or merged.
        // SAFETY: `len` is a power of two, and no secure heap exists.
        let status = unsafe { CRYPTO_secure_malloc_init(4 * len, len) };
        assert_eq!(status, 1, "OpenSSL could not lock its heap");
        // SAFETY: the heap exists.
        let buddy = unsafe { CRYPTO_secure_malloc(len, ptr::null(), 0) };
        let openssl = Contender::new("OpenSSL", || {
            // SAFETY: the pointer is freed once, by the allocator that made it, which wipes it.
            unsafe {
                let start = CRYPTO_secure_malloc(black_box(len), ptr::null(), 0);
                fill_and_read(start, bytes);
                CRYPTO_secure_free(start, ptr::null(), 0);
            }
        });
        let row = format!("OpenSSL {}", size(len));
        table.compare(&row, (len == 32).then_some(0.2), [secretbuf(), openssl]);
        // SAFETY: `buddy` is the heap's last allocation.
        unsafe {
            CRYPTO_secure_free(buddy, ptr::null(), 0);
            assert_eq!(CRYPTO_secure_malloc_done(), 1);
        }

        let sodium = Contender::new("libsodium", || {
            // SAFETY: as for OpenSSL.
            unsafe {
                let start = sodium_malloc(black_box(len));
                fill_and_read(start, bytes);
                sodium_free(start);
            }
        });
        table.compare(
            &format!("libsodium {}", size(len)),
            None,
            [secretbuf(), sodium],
        );
    }
}

/// # Safety
///
/// `start` is null, or valid for as many bytes as `bytes` has.
#[inline(always)]
unsafe fn fill_and_read(start: *mut u8, bytes: &[u8]) {
    assert!(!start.is_null());
    let bytes = black_box(bytes);
    // SAFETY: the caller's promise.
    unsafe {
        start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        read(slice::from_raw_parts(start, bytes.len()));
    }
}
