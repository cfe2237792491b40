//! Finds where the current stack ends.

/// An address in the caller's frame.
#[inline(always)]
pub(crate) fn stack_position() -> usize {
    let marker = 0u8;
    core::ptr::from_ref(core::hint::black_box(&marker)).addr()
}

/// The lowest usable address of the stack that holds `position`, if the system knows that stack.
///
/// `wanted` is how far below `position` the caller means to go.
#[inline]
pub(crate) fn stack_floor(position: usize, wanted: usize) -> Option<usize> {
    system::stack_floor(position, wanted)
}

#[cfg(all(
    feature = "std",
    not(miri),
    any(target_os = "linux", target_os = "android", target_vendor = "apple")
))]
mod system {
    use core::cell::Cell;
    use core::mem::MaybeUninit;
    use core::ops::Range;

    std::thread_local! {
        /// The thread's own stack: `None` before the first query, empty if that failed.
        static THREAD_STACK: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
    }

    #[inline]
    pub(super) fn stack_floor(position: usize, wanted: usize) -> Option<usize> {
        match THREAD_STACK.get() {
            Some((floor, top)) if (floor.saturating_add(wanted)..top).contains(&position) => {
                Some(floor)
            }
            _ => look_up_floor(position),
        }
    }

    #[cold]
    fn look_up_floor(position: usize) -> Option<usize> {
        // First, because this query alone is safe in a signal handler.
        if let Some(stack) = signal_stack().filter(|stack| stack.contains(&position)) {
            return Some(stack.start);
        }
        let stack = match THREAD_STACK.get() {
            // For the main thread musl reports only what is mapped so far, which grows.
            Some((floor, top)) if !cfg!(target_env = "musl") => floor..top,
            _ => thread_stack().unwrap_or(0..0),
        };
        THREAD_STACK.set(Some((stack.start, stack.end)));
        stack.contains(&position).then_some(stack.start)
    }

    fn signal_stack() -> Option<Range<usize>> {
        let mut stack = MaybeUninit::<libc::stack_t>::uninit();
        // SAFETY: with a null first argument the call only fills in `stack`, which is read only
        // after it has.
        let stack = unsafe {
            (libc::sigaltstack(core::ptr::null(), stack.as_mut_ptr()) == 0)
                .then(|| stack.assume_init())?
        };
        let floor = stack.ss_sp.addr();
        (stack.ss_flags & libc::SS_ONSTACK != 0).then(|| floor..floor + stack.ss_size)
    }

    #[cfg(not(target_vendor = "apple"))]
    fn thread_stack() -> Option<Range<usize>> {
        let mut attributes = MaybeUninit::<libc::pthread_attr_t>::uninit();
        let (mut base, mut size, mut guard) = (core::ptr::null_mut(), 0, 0);
        // SAFETY: `attributes` is used only after `pthread_getattr_np` has initialized it, and is
        // destroyed once. The other pointers are to locals of the right types.
        let found = unsafe {
            if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
                return None;
            }
            let found = libc::pthread_attr_getstack(attributes.as_ptr(), &mut base, &mut size) == 0
                && libc::pthread_attr_getguardsize(attributes.as_ptr(), &mut guard) == 0;
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            found
        };
        let guard = if reported_stack_includes_guard() {
            guard
        } else {
            0
        };
        found.then(|| base.addr() + guard..base.addr() + size)
    }

    /// True of Bionic, and of glibc before 2.27.
    #[cfg(not(target_vendor = "apple"))]
    fn reported_stack_includes_guard() -> bool {
        #[cfg(target_env = "gnu")]
        {
            // SAFETY: glibc returns a static, terminated string.
            let version = unsafe { core::ffi::CStr::from_ptr(libc::gnu_get_libc_version()) };
            version.to_bytes() < b"2.27".as_slice()
        }
        #[cfg(not(target_env = "gnu"))]
        {
            !cfg!(target_env = "musl")
        }
    }

    #[cfg(target_vendor = "apple")]
    fn thread_stack() -> Option<Range<usize>> {
        /// Rust's runtime makes the lowest page of the main thread's stack a guard.
        const LARGEST_PAGE: usize = 16 * 1024;

        // SAFETY: these only read the calling thread's own record.
        let (top, size, is_main) = unsafe {
            let thread = libc::pthread_self();
            (
                libc::pthread_get_stackaddr_np(thread).addr(),
                libc::pthread_get_stacksize_np(thread),
                libc::pthread_main_np() != 0,
            )
        };
        Some(top.checked_sub(size)? + if is_main { LARGEST_PAGE } else { 0 }..top)
    }
}

#[cfg(all(feature = "std", not(miri), windows))]
mod system {
    use windows_sys::Win32::System::Threading::{
        GetCurrentThreadStackLimits, SetThreadStackGuarantee,
    };

    /// Touching the last pages of the reservation, or the guarantee above them, raises a stack
    /// overflow.
    const GUARD_PAGES: usize = 4 * 4096;

    // Not cached: fibers and coroutines change these limits, and both calls only read the thread's
    // own record.
    pub(super) fn stack_floor(position: usize, _wanted: usize) -> Option<usize> {
        let (mut base, mut top, mut guarantee) = (0, 0, 0);
        // SAFETY: the pointers are to locals. A guarantee of 0 asks for the current one and changes
        // nothing.
        unsafe {
            GetCurrentThreadStackLimits(&mut base, &mut top);
            SetThreadStackGuarantee(&mut guarantee);
        }
        (base..top)
            .contains(&position)
            .then(|| base + guarantee as usize + GUARD_PAGES)
    }
}

#[cfg(not(all(
    feature = "std",
    not(miri),
    any(
        target_os = "linux",
        target_os = "android",
        target_vendor = "apple",
        windows
    )
)))]
mod system {
    pub(super) fn stack_floor(_position: usize, _wanted: usize) -> Option<usize> {
        None
    }
}
