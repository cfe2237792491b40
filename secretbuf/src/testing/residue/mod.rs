//! Counts the copies of a secret in a process's memory.

#[cfg(target_os = "linux")]
mod mappings;
mod matcher;
#[cfg(target_os = "linux")]
mod process;
mod report;
#[cfg(target_os = "linux")]
mod system;

use std::io::{self, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;
use std::{fmt, vec};

use self::matcher::{Matcher, PIECE, Piece};
pub use self::report::{Finding, Place, Report};
use crate::scrub::scrub;

/// Finds the copies of a secret that code leaves in memory.
///
/// Make it before the code under test runs, and scan straight after: allocations and calls in
/// between overwrite the evidence.
///
/// ```
/// # fn sign_in(key: &secretbuf::SecretBuf) {}
/// # if !secretbuf::testing::Residue::SUPPORTED { return; }
/// let key = secretbuf::SecretBuf::random(32);
/// let residue = secretbuf::testing::Residue::of(key.expose_secret());
/// sign_in(&key);
/// drop(key);
/// residue.assert_none();
/// ```
///
/// A copy is any run of 16 bytes or more of a watched secret. The scan covers all memory that the
/// process has written, the pool's included, and the calling thread's vector registers. It does not
/// cover constants in the program's own file. Tests may run in parallel, provided that each has a
/// secret of its own. The secrets are held masked, so a `Residue` is no copy itself.
#[derive(Clone)]
pub struct Residue {
    matcher: Matcher,
}

impl Residue {
    /// Whether this system's processes can be scanned. Where not, scans fail; they never report 0.
    pub const SUPPORTED: bool = cfg!(target_os = "linux");

    /// Watches nothing yet. See [`watch`](Self::watch).
    #[must_use]
    pub fn new() -> Self {
        // Whatever a scan would set up on first use is set up now, before there is evidence to spoil.
        drop(Workspace::lock());
        #[cfg(target_os = "linux")]
        process::prepare_thread();
        Self {
            matcher: Matcher::default(),
        }
    }

    /// Watches `secret`, under the label `secret`.
    ///
    /// # Panics
    ///
    /// As [`watch`](Self::watch) does.
    #[must_use]
    #[track_caller]
    pub fn of(secret: &[u8]) -> Self {
        let mut residue = Self::new();
        residue.watch("secret", secret);
        residue
    }

    /// Also watches `secret`, such as a key's text form or a value derived from it. Work such values
    /// out inside [`scrub`], or the scan will find the test's own copies.
    ///
    /// # Panics
    ///
    /// If `secret` is shorter than 16 bytes or holds 8 zero bytes in a row: other memory would match
    /// it by chance.
    #[track_caller]
    pub fn watch(&mut self, label: &str, secret: &[u8]) -> &mut Self {
        self.matcher.watch(label, secret);
        self
    }

    /// Scans this process.
    ///
    /// # Errors
    ///
    /// [`io::ErrorKind::Unsupported`] except on Linux; another kind if nothing is watched or the
    /// process may not read its own `/proc` files.
    #[inline]
    pub fn scan(&self) -> io::Result<Report> {
        #[cfg(target_os = "linux")]
        return process::scan_own(self.matcher()?);
        #[cfg(not(target_os = "linux"))]
        Err(unsupported())
    }

    /// Scans this process and panics if it holds a copy, saying where each lies.
    ///
    /// # Panics
    ///
    /// Also if the [`scan`](Self::scan) fails.
    #[track_caller]
    pub fn assert_none(&self) {
        match self.scan() {
            Ok(report) => assert!(report.count() == 0, "a secret was left in memory; {report}"),
            Err(error) => panic!("cannot scan for copies of a secret: {error}"),
        }
    }

    /// Scans the memory, but not the registers, of a child process that is stopped or waiting.
    ///
    /// # Errors
    ///
    /// As [`scan`](Self::scan), and if the child has ended or this process may not trace it.
    pub fn scan_child(&self, child: &std::process::Child) -> io::Result<Report> {
        self.scan_process(child.id())
    }

    /// As [`scan_child`](Self::scan_child), for a child that is known by its id, such as a fork.
    ///
    /// # Errors
    ///
    /// As [`scan_child`](Self::scan_child).
    pub fn scan_process(&self, id: u32) -> io::Result<Report> {
        if id == std::process::id() {
            return self.scan();
        }
        #[cfg(target_os = "linux")]
        return process::scan_other(self.matcher()?, id);
        #[cfg(not(target_os = "linux"))]
        Err(unsupported())
    }

    /// Scans a stream, such as a core file or a log. This works on every system.
    ///
    /// # Errors
    ///
    /// If nothing is watched, or the reader fails.
    pub fn scan_reader(&self, reader: impl Read) -> io::Result<Report> {
        let matcher = self.matcher()?;
        let mut workspace = Workspace::lock();
        scrub(|| workspace.search(matcher, reader, 0))?;
        Ok(workspace.report(matcher, |_| Place::Stream))
    }

    fn matcher(&self) -> io::Result<&Matcher> {
        match self.matcher.labels().next() {
            Some(_) => Ok(&self.matcher),
            None => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "no secret is being watched",
            )),
        }
    }
}

impl Default for Residue {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Residue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Residue")
            .field(&self.matcher.labels().collect::<Vec<_>>())
            .finish()
    }
}

#[cfg(not(target_os = "linux"))]
fn unsupported() -> io::Error {
    io::Error::new(
        io::ErrorKind::Unsupported,
        "scanning a process is unsupported except on Linux",
    )
}

/// The memory that scans work in.
///
/// It is allocated ahead, because an allocation during a scan could reuse a freed block that holds a
/// copy. There is one for the process, because a scan reads every test's live secrets into `block`,
/// where a scan that ran alongside would find them.
struct Buffers {
    block: Vec<u8>,
    pieces: Vec<Piece>,
}

/// The right to scan. Dropping it wipes what the scan read.
struct Workspace(MutexGuard<'static, Buffers>);

impl Workspace {
    fn lock() -> Self {
        static BUFFERS: Mutex<Buffers> = Mutex::new(Buffers {
            block: Vec::new(),
            pieces: Vec::new(),
        });

        let mut buffers = BUFFERS.lock().unwrap_or_else(PoisonError::into_inner);
        if buffers.block.is_empty() {
            *buffers = Buffers {
                block: vec![0; 64 * 1024],
                pieces: Vec::with_capacity(1024),
            };
        }
        Self(buffers)
    }

    /// Searches all that `reader` yields, the first byte of which lies at `address`.
    fn search(
        &mut self,
        matcher: &Matcher,
        mut reader: impl Read,
        mut address: u64,
    ) -> io::Result<()> {
        let Buffers { block, pieces } = &mut *self.0;
        let mut carried = 0;
        loop {
            let filled = match reader.read(&mut block[carried..]) {
                Ok(0) => return Ok(()),
                Ok(count) => carried + count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            matcher.search(&block[..filled], address, pieces);
            carried = filled.min(PIECE);
            block.copy_within(filled - carried..filled, 0);
            address += (filled - carried) as u64;
        }
    }

    fn report(&mut self, matcher: &Matcher, place_of: impl Fn(u64) -> Place) -> Report {
        matcher::join(&mut self.0.pieces);
        Report::new(matcher, &self.0.pieces, place_of)
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.0.block.fill(0);
        zeroize::optimization_barrier(self.0.block.as_slice());
        self.0.pieces.clear();
    }
}
