//! The wipe at the end of the process, and all that it must not disturb.

use crate::last_instant::{Key, pieces_left_by};
use crate::{ABORTING, DEBUG, run, scenario, succeeded};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

/// As a shell reports it.
fn code(status: ExitStatus) -> i32 {
    status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap())
}

const ABORTED: i32 = 128 + libc::SIGABRT;

fn end(program: &Path, holder: &str, ending: &str) -> (i32, usize) {
    let (status, pieces) = pieces_left_by(scenario(program, &format!("end {holder} {ending}")));
    (code(status), pieces)
}

#[test]
fn no_piece_of_a_live_key_remains_at_the_last_instant() {
    for (program, panicked) in [(&DEBUG, 101), (&ABORTING, ABORTED)] {
        let endings = [
            ("return", 0),
            ("exit", 7),
            ("fork-then-exit", 7),
            ("abort", ABORTED),
            ("panic", panicked),
        ];
        for (ending, status) in endings {
            for holder in ["local", "large", "static", "forgotten", "joined-thread"] {
                assert_eq!(
                    end(program, holder, ending),
                    (status, 0),
                    "{holder}, {ending}"
                );
            }
            for control in ["vec", "inaccessible-page"] {
                assert_eq!(
                    end(program, control, ending),
                    (status, 4),
                    "{control}, {ending}"
                );
            }
        }
    }
}

/// The handler runs on the signal stack here, beneath the standard library's own. Whether there is
/// room for the wipe depends on the processor.
#[test]
fn a_stack_overflow_still_ends_in_an_abort() {
    for program in [&DEBUG, &ABORTING] {
        assert_eq!(end(program, "local", "stack-overflow").0, ABORTED);
    }
}

#[test]
fn a_closed_library_neither_crashes_the_end_nor_keeps_its_key() {
    for (ending, status) in [("return", 0), ("fork-then-exit", 7), ("abort", ABORTED)] {
        for holder in ["closed-plugin", "closed-unused-plugin"] {
            assert_eq!(
                end(&ABORTING, holder, ending),
                (status, 0),
                "{holder}, {ending}"
            );
        }
    }
}

#[test]
fn nothing_is_wiped_while_another_thread_remains() {
    assert_eq!(end(&ABORTING, "beside-a-thread", "exit"), (7, 4));
}

fn end_beside_workers(ending: &str) -> i32 {
    let mut child = scenario(&ABORTING, &format!("workers {ending}"))
        .spawn()
        .unwrap();
    let hung = Instant::now() + Duration::from_secs(60);
    while child.try_wait().unwrap().is_none() {
        if Instant::now() > hung {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    code(child.wait().unwrap())
}

fn workers_never_see_a_zero_key(runs: usize) {
    let endings = [("return", 0), ("exit", 7), ("panic", ABORTED)];
    for &(ending, status) in endings.iter().cycle().take(runs) {
        assert_eq!(end_beside_workers(ending), status, "{ending}");
    }
    assert_eq!(end_beside_workers("plain-wipe"), 99, "the control");
}

#[test]
fn workers_never_see_a_zero_key_in_30_exits() {
    workers_never_see_a_zero_key(30);
}

#[test]
#[ignore = "slow"]
fn workers_never_see_a_zero_key_in_1000_exits() {
    workers_never_see_a_zero_key(1000);
}

#[test]
fn the_programs_own_last_code_finds_its_key_whole() {
    for (name, status, said) in [
        (
            "late-handlers",
            0,
            "thread-local\natexit\ndestructor\nlibrary destructor\n",
        ),
        ("panic-hook", ABORTED, "panic hook\n"),
        ("abort-handler-first", ABORTED, "abort handler\n"),
        (
            "abort-handler-chained",
            0,
            "abort handler\ncarried on\ndestructor\n",
        ),
    ] {
        let output = run(&ABORTING, name);
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(
            (code(output.status), printed.as_str()),
            (status, said),
            "{name}"
        );
    }
}

#[test]
fn a_child_that_shares_memory_leaves_its_parents_key() {
    succeeded(run(&ABORTING, "shared-memory-child"));
}

#[test]
#[ignore = "needs kernel.core_pattern to name a file in the working directory"]
fn a_core_dump_holds_no_live_key() {
    for (holder, expected) in [("local", 0), ("large", 0), ("vec", 4)] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = scenario(&ABORTING, &format!("end {holder} dump-core"));
        let key = Key::give_to(command.current_dir(&folder));
        assert!(command.output().unwrap().status.core_dumped());
        let core = folder
            .path()
            .read_dir()
            .unwrap()
            .next()
            .expect("no core file")
            .unwrap();
        assert_eq!(
            key.pieces_in(&std::fs::read(core.path()).unwrap()),
            expected,
            "{holder}"
        );
    }
}
