//! Forks, limits and load. Each scenario asserts for itself, and fails by its exit status.

use crate::{ABORTING, DEBUG, run, succeeded};
use std::os::unix::process::ExitStatusExt;

#[test]
fn a_child_forked_while_others_allocate_has_its_key_locked_and_can_allocate() {
    succeeded(run(&ABORTING, "fork 200"));
}

#[test]
fn an_8_mib_limit_holds_250_000_locked_keys() {
    let keys: usize = succeeded(run(&ABORTING, "count-locked-keys"))
        .trim()
        .parse()
        .unwrap();
    assert!((250_000..=262_144).contains(&keys), "{keys}");
}

#[test]
fn with_no_locking_secrets_are_made_until_it_is_required() {
    succeeded(run(&DEBUG, "no-locking"));
}

#[test]
fn required_locking_stops_at_the_limit_and_recovers() {
    succeeded(run(&DEBUG, "required-locking"));
}

#[test]
fn the_lock_limit_goes_to_live_secrets() {
    succeeded(run(&DEBUG, "lock-priority"));
    succeeded(run(&DEBUG, "idle-threads"));
}

#[test]
fn a_failed_mapping_is_an_error_or_vecs_abort() {
    succeeded(run(&DEBUG, "capped-address-space"));
    let output = run(&DEBUG, "infallible-out-of-memory");
    assert_eq!(output.status.signal(), Some(libc::SIGABRT));
    assert!(
        output
            .stderr
            .starts_with(b"memory allocation of 1152921504606846976 bytes failed")
    );
}

#[test]
fn secrets_stay_whole_and_memory_flat_under_churn() {
    for limit in ["", "lock-limit 0 ", "lock-limit 65536 "] {
        succeeded(run(&ABORTING, &format!("{limit}churn 400000")));
        succeeded(run(&ABORTING, &format!("{limit}short-threads 300")));
    }
}

#[test]
fn memory_returns_after_a_burst() {
    succeeded(run(&ABORTING, "burst"));
}
