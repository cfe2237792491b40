//! The program's own last code, which must still find its key whole.

use super::os::{self, Plugin, say};
use secretbuf::sync::SecretBuf;
use std::ffi::c_int;
use std::sync::OnceLock;

static KEY: OnceLock<SecretBuf> = OnceLock::new();

fn make_key() {
    os::set_limit(libc::RLIMIT_CORE, 0);
    KEY.get_or_init(|| vec![0xa5; 32].into());
}

/// Says `line` if the key is whole and the pool still works.
fn report(line: &str) {
    if KEY
        .get()
        .is_some_and(|key| key.duplicate_secret() == [0xa5; 32][..])
    {
        say(line);
    }
}

macro_rules! reporter {
    ($line:literal) => {{
        extern "C" fn reporter() {
            report($line);
        }
        reporter
    }};
}

/// The lowest priority makes this the program's last destructor.
#[used]
#[unsafe(link_section = ".fini_array.00000")]
static DESTRUCTOR: extern "C" fn() = reporter!("destructor\n");

pub fn late_exit_handlers() {
    struct Reports;
    impl Drop for Reports {
        fn drop(&mut self) {
            report("thread-local\n");
        }
    }
    thread_local!(static LOCAL: Reports = const { Reports });

    // All are registered before the pool's first use, so that they run after whatever it registers.
    LOCAL.with(|_| ());
    // SAFETY: the handler takes no arguments and does not unwind.
    unsafe { libc::atexit(reporter!("atexit\n")) };
    Plugin::load().call_at_unload(reporter!("library destructor\n"));
    make_key();
}

pub fn panic_hook() {
    make_key();
    std::panic::set_hook(Box::new(|_| report("panic hook\n")));
    panic!("on purpose");
}

fn set_abort_handler(handler: extern "C" fn(c_int)) -> libc::sighandler_t {
    // SAFETY: the handler has the right signature, and the signal never interrupts the pool.
    unsafe { libc::signal(libc::SIGABRT, handler as libc::sighandler_t) }
}

pub fn abort_handler_first() {
    extern "C" fn handler(_: c_int) {
        report("abort handler\n");
    }
    set_abort_handler(handler);
    make_key();
    std::process::abort();
}

/// As signal-hook does: call the earlier handler, then carry on.
pub fn abort_handler_chained() {
    static EARLIER: OnceLock<extern "C" fn(c_int)> = OnceLock::new();
    extern "C" fn handler(signal: c_int) {
        EARLIER.get().unwrap()(signal);
        report("abort handler\n");
    }
    make_key();
    let earlier = set_abort_handler(handler);
    assert!(earlier != libc::SIG_DFL && earlier != libc::SIG_IGN);
    // SAFETY: any other value is a handler, and the pool's takes one argument.
    unsafe {
        EARLIER.get_or_init(|| std::mem::transmute::<usize, extern "C" fn(c_int)>(earlier));
        libc::raise(libc::SIGABRT);
    }
    report("carried on\n");
}
