//! Stops a child after its last instruction, and searches its memory from outside.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

/// A key that only this process and the child's standard input have held.
pub struct Key([u8; 64]);

impl Key {
    pub fn give_to(command: &mut Command) -> Self {
        let mut key = [0; 64];
        fastrand::Rng::with_seed(5).fill(&mut key);
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(&key).unwrap();
        command.stdin(reader);
        Self(key)
    }

    /// How many of the key's four 16-byte pieces lie in `memory`.
    pub fn pieces_in(&self, memory: &[u8]) -> usize {
        let is_found = |piece: &&[u8]| {
            let (haystack, needle) = (memory.as_ptr().cast(), piece.as_ptr().cast());
            // SAFETY: both pointers are valid for their lengths.
            !unsafe { libc::memmem(haystack, memory.len(), needle, piece.len()) }.is_null()
        };
        self.0.chunks(16).filter(is_found).count()
    }
}

/// Runs `command` with a key as its input. Returns how it ended, and the pieces that it left.
pub fn pieces_left_by(mut command: Command) -> (ExitStatus, usize) {
    let key = Key::give_to(&mut command);
    // SAFETY: `ptrace` is async-signal-safe.
    unsafe { command.pre_exec(|| trace(libc::PTRACE_TRACEME, 0, 0)) };
    let mut child = command.spawn().unwrap();
    let id = child.id() as libc::pid_t;

    assert_eq!(
        wait(id).stopped_signal(),
        Some(libc::SIGTRAP),
        "the stop after exec"
    );
    let options = libc::PTRACE_O_TRACEEXIT | libc::PTRACE_O_EXITKILL;
    trace(libc::PTRACE_SETOPTIONS, id, options).unwrap();
    let mut signal = 0;
    loop {
        trace(libc::PTRACE_CONT, id, signal).unwrap();
        let stop = wait(id);
        if stop.into_raw() >> 16 == libc::PTRACE_EVENT_EXIT {
            break;
        }
        signal = stop
            .stopped_signal()
            .expect("the child ended without its exit stop");
    }
    let pieces = mappings(id).map(|memory| key.pieces_in(&memory)).sum();
    trace(libc::PTRACE_CONT, id, 0).unwrap();
    (child.wait().unwrap(), pieces)
}

/// The contents of each mapping, inaccessible ones too.
fn mappings(id: libc::pid_t) -> impl Iterator<Item = Vec<u8>> {
    let memory = File::open(format!("/proc/{id}/mem")).unwrap();
    let maps = fs::read_to_string(format!("/proc/{id}/maps")).unwrap();
    // The kernel's own pages cannot be read, and the process cannot write them.
    let lines = Vec::from_iter(
        maps.lines()
            .filter(|line| !line.contains("[v"))
            .map(String::from),
    );
    lines.into_iter().map(move |line| {
        let mut bounds = line
            .split(['-', ' '])
            .map(|hex| u64::from_str_radix(hex, 16).unwrap());
        let (start, end) = (bounds.next().unwrap(), bounds.next().unwrap());
        let mut bytes = vec![0; (end - start) as usize];
        memory.read_exact_at(&mut bytes, start).expect(&line);
        bytes
    })
}

fn trace(request: libc::c_uint, id: libc::pid_t, data: libc::c_int) -> io::Result<()> {
    // SAFETY: none of the requests made here takes a pointer.
    match unsafe { libc::ptrace(request, id, 0_usize, data as usize) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn wait(id: libc::pid_t) -> ExitStatus {
    let mut status = 0;
    // SAFETY: the pointer is valid.
    assert_eq!(unsafe { libc::waitpid(id, &mut status, 0) }, id);
    ExitStatus::from_raw(status)
}
