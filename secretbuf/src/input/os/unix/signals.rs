//! Holds back the signals that would end or stop the process while its terminal does not echo.

use crate::input::os::Disturbance;
use core::sync::atomic::{AtomicU64, Ordering};
use core::{mem, ptr};

const SIGNALS: [libc::c_int; 5] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGTSTP,
];

/// One bit for each signal that is being held.
static CAUGHT: AtomicU64 = AtomicU64::new(0);

extern "C" fn note(signal: libc::c_int) {
    CAUGHT.fetch_or(1 << signal, Ordering::SeqCst);
}

/// While one lives, those signals are only noted. Only one may live at a time.
pub(super) struct HeldSignals {
    /// The actions to put back. An ignored signal is left alone.
    previous: [Option<libc::sigaction>; SIGNALS.len()],
}

impl HeldSignals {
    pub(super) fn hold() -> Self {
        CAUGHT.store(0, Ordering::SeqCst);
        // SAFETY: all zeros is a valid `sigaction`, the pointers are to locals, and `note` is
        // async-signal-safe. The calls cannot fail for these signals.
        let previous = SIGNALS.map(|signal| unsafe {
            let (mut ours, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut previous);
            if previous.sa_sigaction == libc::SIG_IGN {
                return None;
            }
            ours.sa_sigaction = note as *const () as libc::sighandler_t;
            // Calls on other threads carry on undisturbed.
            ours.sa_flags = libc::SA_RESTART as _;
            libc::sigaction(signal, &ours, ptr::null_mut());
            Some(previous)
        });
        Self { previous }
    }

    pub(super) fn any_caught(&self) -> bool {
        CAUGHT.load(Ordering::SeqCst) != 0
    }

    /// Puts the actions back and delivers what was held, which may end or stop the process.
    pub(super) fn release(self) -> Disturbance {
        drop(self);
        let caught = CAUGHT.swap(0, Ordering::SeqCst);
        for signal in SIGNALS
            .into_iter()
            .filter(|signal| caught & (1 << signal) != 0)
        {
            // SAFETY: neither call has preconditions. Only `raise` is sure not to return before the
            // process has stopped; only `kill` reaches a thread that waits for the signal.
            unsafe {
                match signal {
                    libc::SIGTSTP => libc::raise(signal),
                    _ => libc::kill(libc::getpid(), signal),
                };
            }
        }
        match caught {
            0 => Disturbance::None,
            _ if caught == 1 << libc::SIGTSTP => Disturbance::Suspended,
            _ => Disturbance::Interrupted,
        }
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        for (signal, previous) in SIGNALS.into_iter().zip(&self.previous) {
            if let Some(previous) = previous {
                // SAFETY: this is the action that the signal had before.
                unsafe { libc::sigaction(signal, previous, ptr::null_mut()) };
            }
        }
    }
}
