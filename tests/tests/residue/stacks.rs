//! `scrub` stays within whatever stack it runs on, and disturbs nothing that is live.

use secretbuf::{scrub, scrub_to_depth};
use std::hint::black_box;
use std::thread;

#[test]
fn results_and_live_values_survive() {
    let (float, array) = (black_box(1.5f64), black_box([9u8; 300]));
    assert_eq!(scrub(|| (float * 2.0, u128::MAX)), (3.0, u128::MAX));
    assert_eq!(scrub(|| array), [9; 300]);
    assert_eq!((float, array), (1.5, [9; 300]));
}

#[test]
fn any_depth_fits_any_thread() {
    for size in [16 << 10, 20 << 10, 64 << 10, 1 << 20] {
        let work =
            || [0, 1, 4097, usize::MAX].map(|depth| scrub_to_depth(depth, || scrub(|| depth)));
        let depths = thread::Builder::new()
            .stack_size(size)
            .spawn(work)
            .unwrap()
            .join()
            .unwrap();
        assert_eq!(depths, [0, 1, 4097, usize::MAX]);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod foreign {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::{mem, ptr};

    const PAINT: u8 = 0xaa;
    const BELOW: usize = 64 << 10;
    const STACK: usize = 24 << 10;

    /// Gives `run_on` a small stack with no guard page, and checks the memory below it.
    fn assert_stays_within(run_on: impl FnOnce(libc::stack_t)) {
        let mut memory = vec![PAINT; BELOW + STACK];
        run_on(libc::stack_t {
            ss_sp: memory[BELOW..].as_mut_ptr().cast(),
            ss_flags: 0,
            ss_size: STACK,
        });
        assert!(memory[..BELOW].iter().all(|byte| *byte == PAINT));
        let erased = memory[BELOW..].iter().filter(|byte| **byte == 0).count();
        assert!(erased >= 3072, "{erased} bytes were erased");
    }

    #[test]
    fn an_alternate_signal_stack() {
        static RUNS: AtomicUsize = AtomicUsize::new(0);
        extern "C" fn handler(_: libc::c_int) {
            scrub_to_depth(usize::MAX, || RUNS.fetch_add(1, Relaxed));
        }
        // SAFETY: the stack outlives its use and the old one is put back. No other test uses this
        // signal.
        assert_stays_within(|stack| unsafe {
            let (mut action, mut old_stack): (libc::sigaction, libc::stack_t) = mem::zeroed();
            action.sa_sigaction = handler as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_ONSTACK;
            assert_eq!(libc::sigaction(libc::SIGUSR1, &action, ptr::null_mut()), 0);
            assert_eq!(libc::sigaltstack(&stack, &mut old_stack), 0);
            libc::raise(libc::SIGUSR1);
            libc::sigaltstack(&old_stack, ptr::null_mut());
        });
        assert_eq!(RUNS.load(Relaxed), 1);
    }

    #[test]
    fn a_coroutines_stack() {
        static RUNS: AtomicUsize = AtomicUsize::new(0);
        extern "C" fn coroutine() {
            scrub(|| RUNS.fetch_add(1, Relaxed));
        }
        // SAFETY: the stack and both contexts outlive the coroutine, which runs to its end.
        assert_stays_within(|stack| unsafe {
            let (mut caller, mut callee): (libc::ucontext_t, libc::ucontext_t) = mem::zeroed();
            assert_eq!(libc::getcontext(&mut callee), 0);
            callee.uc_stack = stack;
            callee.uc_link = &raw mut caller;
            libc::makecontext(&mut callee, coroutine, 0);
            assert_eq!(libc::swapcontext(&raw mut caller, &callee), 0);
        });
        assert_eq!(RUNS.load(Relaxed), 1);
    }
}
