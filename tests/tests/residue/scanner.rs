//! `Residue` finds a copy wherever one is planted, and none where none is.

use secretbuf::testing::{Place, Report, Residue, assert_secret_eq};
use secretbuf::{SecretBuf, scrub};
use std::hint::black_box;
use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::Barrier;
use std::{ptr, thread};

pub fn watched_key(len: usize) -> (SecretBuf, Residue) {
    let key = SecretBuf::random(len);
    let residue = Residue::of(key.expose_secret());
    (key, residue)
}

/// Leaves the first 64 bytes of `key` in a dead frame, `DEPTH` bytes below the caller.
#[inline(never)]
pub fn leave_on_stack<const DEPTH: usize>(key: &[u8]) {
    let mut frame = [0u8; DEPTH];
    for (place, byte) in frame.iter_mut().zip(&key[..64]) {
        *place = black_box(*byte);
    }
    black_box(&frame);
}

fn places(report: &Report) -> Vec<Place> {
    report
        .findings()
        .iter()
        .map(|finding| finding.place.clone())
        .collect()
}

fn panic_message(f: impl FnOnce()) -> String {
    let payload = catch_unwind(AssertUnwindSafe(f)).expect_err("it must panic");
    *payload.downcast().expect("a formatted message")
}

#[test]
fn sees_a_live_secret_in_the_pool_and_nothing_once_it_is_dropped() {
    let (key, residue) = watched_key(32);
    let report = residue.scan().unwrap();
    assert_eq!(places(&report), [Place::Protected]);
    assert_eq!(
        report.findings()[0].address,
        key.expose_secret().as_ptr() as u64
    );
    drop(key);
    residue.assert_none();
}

#[test]
fn sees_a_freed_heap_block() {
    let (key, residue) = watched_key(64);
    key.with_secret(|key| drop(black_box(key.to_vec())));
    drop(key);
    let message = panic_message(|| residue.assert_none());
    assert!(
        message.contains("..64 of `secret` in the heap at 0x"),
        "{message}"
    );
}

#[test]
fn sees_dead_frames_near_and_far() {
    for leave in [
        leave_on_stack::<1024>,
        leave_on_stack::<8192>,
        leave_on_stack::<40_000>,
    ] {
        let (key, residue) = watched_key(64);
        leave(key.expose_secret());
        let report = residue.scan().unwrap();
        assert!(places(&report).contains(&Place::Stack), "{report}");
    }
}

#[test]
fn sees_another_threads_stack() {
    let (key, residue) = watched_key(64);
    let (key, step) = (key.into_sync(), Barrier::new(2));
    thread::scope(|scope| {
        scope.spawn(|| {
            leave_on_stack::<8192>(key.expose_secret());
            drop(key);
            step.wait();
            step.wait();
        });
        step.wait();
        let report = residue.scan();
        step.wait();
        assert_eq!(places(&report.unwrap()), [Place::Stack]);
    });
}

#[test]
fn sees_shared_and_inaccessible_mappings() {
    for (sharing, access) in [
        (libc::MAP_SHARED, libc::PROT_READ),
        (libc::MAP_PRIVATE, libc::PROT_NONE),
    ] {
        let (key, residue) = watched_key(32);
        // SAFETY: the mapping is this test's own, is written only while writable, and is not used
        // after it is unmapped.
        let report = unsafe {
            let writable = libc::PROT_READ | libc::PROT_WRITE;
            let page = libc::mmap(
                ptr::null_mut(),
                4096,
                writable,
                sharing | libc::MAP_ANONYMOUS,
                -1,
                0,
            );
            assert_ne!(page, libc::MAP_FAILED);
            key.with_secret(|key| ptr::copy(key.as_ptr(), page.cast(), key.len()));
            drop(key);
            assert_eq!(libc::mprotect(page, 4096, access), 0);
            let report = residue.scan().unwrap();
            libc::munmap(page, 4096);
            report
        };
        assert_eq!(report.count(), 1, "{report}");
        assert_eq!(
            matches!(places(&report)[0], Place::Mapping(_)),
            sharing == libc::MAP_SHARED
        );
    }
}

#[test]
fn finds_16_bytes_but_not_15_at_every_alignment_and_across_blocks() {
    let secret: Vec<u8> = (1..=64).collect();
    let residue = Residue::of(&secret);
    for address in (0..9).chain(65_536 - 42..65_536 + 2) {
        for (offset, len) in [(0, 15), (0, 16), (7, 16), (48, 16), (3, 41)] {
            let stream = io::repeat(0)
                .take(address)
                .chain(&secret[offset..][..len])
                .chain(io::repeat(0).take(9));
            let report = residue.scan_reader(stream).unwrap();
            let found: Vec<_> = report
                .findings()
                .iter()
                .map(|found| (found.address, found.offset, found.len))
                .collect();
            assert_eq!(
                found,
                Vec::from_iter((len >= 16).then_some((address, offset, len)))
            );
        }
    }
}

#[test]
fn counts_each_secret_under_its_own_label() {
    let (key, nonce) = ([7; 32], *b"a nonce of 19 bytes");
    let mut residue = Residue::new();
    residue.watch("key", &key).watch("nonce", &nonce);
    let report = residue
        .scan_reader(&[&nonce[..], &key, &nonce, &nonce].concat()[..])
        .unwrap();
    assert_eq!((report.count_of("key"), report.count_of("nonce")), (1, 3));
    assert!(
        panic_message(|| _ = report.count_of("nonse")).contains("no secret is watched as `nonse`")
    );
}

#[test]
fn refuses_what_it_could_not_count() {
    assert_eq!(
        Residue::new().scan().unwrap_err().kind(),
        io::ErrorKind::InvalidInput
    );
    assert!(panic_message(|| drop(Residue::of(b"too short"))).contains("needs 16"));
    assert!(panic_message(|| drop(Residue::of(&[0; 32]))).contains("zero bytes in a row"));
}

#[test]
fn scans_a_child_until_it_ends() {
    let (key, residue) = watched_key(64);
    let mut child = Command::new("dd")
        .args(["bs=64", "status=none"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut echo = |bytes: &[u8]| {
        child.stdin.as_mut().unwrap().write_all(bytes).unwrap();
        SecretBuf::read_from(child.stdout.as_mut().unwrap().take(64)).unwrap();
        residue.scan_child(&child).unwrap().count()
    };
    assert_eq!(echo(&[1; 64]), 0);
    assert_ne!(echo(key.expose_secret()), 0);
    child.wait().unwrap();
    assert!(residue.scan_child(&child).is_err());
}

#[test]
fn parallel_scans_do_not_see_each_others_work() {
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..5 {
                    let (key, residue) = watched_key(32);
                    assert_eq!(residue.scan().unwrap().count(), 1);
                    scrub(|| drop(key));
                    residue.assert_none();
                }
            });
        }
    });
}

#[test]
fn a_failed_comparison_shows_lengths_and_no_byte() {
    let key = SecretBuf::from(&b"hunter2"[..]);
    assert_secret_eq!(key, "hunter2");
    assert_secret_eq!(&key, key.duplicate_secret().into_sync());
    let message = panic_message(|| assert_secret_eq!(key, b"hunter3", "round {}", 1));
    assert_eq!(
        message,
        "the secrets differ: round 1\n  left: 7 bytes\n right: 7 bytes"
    );
}
