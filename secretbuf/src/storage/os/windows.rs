//! Pages on Windows.

use crate::storage::StorageError;
use core::ffi::c_void;
use core::mem;
use core::ptr::{self, NonNull};
use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use windows_sys::Win32::Foundation::{ERROR_WORKING_SET_QUOTA, GetLastError, S_OK};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_NOACCESS, PAGE_READWRITE, VirtualAlloc, VirtualFree,
    VirtualLock,
};
use windows_sys::Win32::System::SystemInformation::{GetSystemInfo, SYSTEM_INFO};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetProcessWorkingSetSize, SetProcessWorkingSetSize,
};
use windows_sys::core::HRESULT;
use windows_sys::{s, w};

pub(crate) const HAS_GUARD_PAGES: bool = true;

pub(crate) fn page_size() -> usize {
    let mut info = SYSTEM_INFO::default();
    // SAFETY: `info` is valid for writes.
    unsafe { GetSystemInfo(&mut info) };
    info.dwPageSize as usize
}

/// Committed pages between two that are only reserved.
///
/// # Invariants
///
/// Only this value owns the reservation at `outer`. The `len` bytes at `start` lie inside it, one
/// page from either end.
pub(crate) struct Pages {
    outer: NonNull<c_void>,
    start: NonNull<u8>,
    len: usize,
    excluded_from_dumps: bool,
}

// SAFETY: a reservation belongs to the process, not to a thread.
unsafe impl Send for Pages {}

impl Pages {
    /// Commits `len` zero bytes, a multiple of the page size.
    pub(crate) fn map(len: usize) -> Option<Self> {
        let page = page_size();
        let outer_len = len.checked_add(2 * page)?;
        // SAFETY: a new reservation, at an address that the OS picks, aliases nothing.
        let outer = unsafe { VirtualAlloc(ptr::null(), outer_len, MEM_RESERVE, PAGE_NOACCESS) };
        let outer = NonNull::new(outer)?;
        // SAFETY: the reservation is longer than one page.
        let start = unsafe { outer.cast::<u8>().add(page) };
        let mut pages = Self {
            outer,
            start,
            len,
            excluded_from_dumps: false,
        };
        // SAFETY: the range lies in our reservation.
        NonNull::new(unsafe { VirtualAlloc(pages.address(), len, MEM_COMMIT, PAGE_READWRITE) })?;
        pages.excluded_from_dumps = pages.exclude_from_error_reports();
        Some(pages)
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn is_excluded_from_dumps(&self) -> bool {
        self.excluded_from_dumps
    }

    /// Locks the pages in RAM until they are released.
    pub(crate) fn lock(&self) -> Result<(), StorageError> {
        self.lock_once()
            .or_else(|code| match code {
                // Locked pages count against the minimum working set, which starts at 50 pages.
                ERROR_WORKING_SET_QUOTA if grow_working_set(self.len) => self.lock_once(),
                _ => Err(code),
            })
            .map_err(|code| StorageError::LockRefused {
                os_error: Some(code as i32),
            })
    }

    fn lock_once(&self) -> Result<(), u32> {
        // SAFETY: the range is ours, and locking changes no byte.
        unsafe {
            match VirtualLock(self.address(), self.len) {
                0 => Err(GetLastError()),
                _ => Ok(()),
            }
        }
    }

    fn exclude_from_error_reports(&self) -> bool {
        type Register = unsafe extern "system" fn(*const c_void, u32) -> HRESULT;
        // SAFETY: `Register` is the documented signature, and the function only notes the range.
        unsafe {
            let register: Option<Register> = found(&REGISTER);
            match (register, u32::try_from(self.len)) {
                (Some(register), Ok(len)) => register(self.address(), len) == S_OK,
                _ => false,
            }
        }
    }

    fn address(&self) -> *const c_void {
        self.start.as_ptr().cast()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        type Unregister = unsafe extern "system" fn(*const c_void) -> HRESULT;
        if self.excluded_from_dumps {
            // SAFETY: `Unregister` is the documented signature, and this address was registered.
            unsafe {
                let unregister: Option<Unregister> = found(&UNREGISTER);
                unregister.map(|unregister| unregister(self.address()));
            }
        }
        // SAFETY: by the invariant, the whole reservation is ours. Releasing also unlocks it.
        unsafe { VirtualFree(self.outer.as_ptr(), 0, MEM_RELEASE) };
    }
}

fn grow_working_set(by: usize) -> bool {
    // The OS keeps a few pages of the minimum for itself.
    let by = by + 8 * page_size();
    let (mut least, mut most) = (0, 0);
    // SAFETY: the handle is this process's own, and both pointers are valid for writes.
    unsafe {
        let process = GetCurrentProcess();
        GetProcessWorkingSetSize(process, &mut least, &mut most) != 0
            && SetProcessWorkingSetSize(process, least.saturating_add(by), most.saturating_add(by))
                != 0
    }
}

// Windows has these two only since version 10, release 1703.
static REGISTER: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
static UNREGISTER: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());

/// Looks those functions up. Call it before taking the pool's lock.
///
/// A lookup takes the loader's lock, under which an ending thread takes the pool's. A `Once` would
/// be a third lock in that cycle, so threads that race each look for themselves.
pub(crate) fn prepare() {
    static IS_DONE: AtomicBool = AtomicBool::new(false);

    if IS_DONE.load(Ordering::Acquire) {
        return;
    }
    let functions = [
        (&UNREGISTER, s!("WerUnregisterExcludedMemoryBlock")),
        (&REGISTER, s!("WerRegisterExcludedMemoryBlock")),
    ];
    for (place, name) in functions {
        // SAFETY: kernel32 is loaded for the life of every process, and `name` ends in a NUL.
        let function = unsafe { GetProcAddress(GetModuleHandleW(w!("kernel32.dll")), name) };
        if let Some(function) = function {
            place.store(function as *mut c_void, Ordering::Release);
        }
    }
    IS_DONE.store(true, Ordering::Release);
}

/// # Safety
///
/// `F` is a function pointer with the signature of the function in `place`.
unsafe fn found<F>(place: &AtomicPtr<c_void>) -> Option<F> {
    let function = NonNull::new(place.load(Ordering::Acquire))?;
    // SAFETY: the caller's promise.
    Some(unsafe { mem::transmute_copy(&function) })
}
