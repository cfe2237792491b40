//! Reads a Linux process's memory through `/proc`, which also reaches pages that are locked, left
//! out of dumps or made inaccessible.

#![forbid(unsafe_code)]

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::vec::Vec;
use std::{format, ptr};

use super::mappings::{self, Mapping};
use super::matcher::Matcher;
use super::system::Snapshot;
use super::{Place, Report, Workspace};
use crate::scrub::{bounds, scrub};

/// How much of the dead stack below the caller a scan keeps its own frames out of.
const SPARED_STACK: usize = 64 * 1024;

/// What scanning a process needs besides the [`Workspace`], and is likewise allocated ahead.
struct ProcessBuffers {
    registers: Snapshot,
    maps: Vec<u8>,
}

fn lock_buffers() -> MutexGuard<'static, ProcessBuffers> {
    static BUFFERS: Mutex<ProcessBuffers> = Mutex::new(ProcessBuffers {
        registers: Snapshot::EMPTY,
        maps: Vec::new(),
    });

    BUFFERS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn prepare_thread() {
    has_stack_to_spare();
    let mut buffers = lock_buffers();
    buffers.maps.clear();
    buffers.maps.reserve(256 * 1024);
}

fn has_stack_to_spare() -> bool {
    let (position, wanted) = (bounds::stack_position(), 2 * SPARED_STACK);
    bounds::stack_floor(position, wanted).is_some_and(|floor| position - floor >= wanted)
}

#[inline]
pub(super) fn scan_own(matcher: &Matcher) -> io::Result<Report> {
    if has_stack_to_spare() {
        scan_own_below_dead_frames(matcher)
    } else {
        scan_own_here(matcher)
    }
}

/// The dead frames of the code under test lie just where the scan's would go, so it steps over them.
#[inline(never)]
fn scan_own_below_dead_frames(matcher: &Matcher) -> io::Result<Report> {
    let dead_frames = MaybeUninit::<[u8; SPARED_STACK]>::uninit();
    let report = scan_own_here(matcher);
    black_box(&dead_frames);
    report
}

#[inline(never)]
fn scan_own_here(matcher: &Matcher) -> io::Result<Report> {
    let mut buffers = lock_buffers();
    let ProcessBuffers { registers, maps } = &mut *buffers;
    registers.take();
    let mut workspace = Workspace::lock();
    // Other tests' secrets pass through this thread's registers and stack.
    let searched = scrub(|| {
        let process = Process::open(
            "/proc/self/mem",
            "/proc/self/maps",
            "/proc/self/pagemap",
            maps,
        )?;
        process.check_that_it_is_this_one()?;
        let own_block = addresses(&workspace.0.block);
        process.search(matcher, &mut workspace, &own_block)
    });
    registers.0.fill(0);
    zeroize::optimization_barrier(&registers.0);
    searched?;

    let smaps = read_smaps_if_needed(&workspace, "/proc/self/smaps")?;
    let (snapshot, own_stack) = (addresses(&registers.0), bounds::stack_position() as u64);
    Ok(
        workspace.report(matcher, |address| match snapshot.contains(&address) {
            true => Place::Registers,
            false => mappings::place_of(address, &smaps, Some(own_stack)),
        }),
    )
}

pub(super) fn scan_other(matcher: &Matcher, id: u32) -> io::Result<Report> {
    let path = |file: &str| format!("/proc/{id}/{file}");
    let mut maps = Vec::new();
    let process = Process::open(&path("mem"), &path("maps"), &path("pagemap"), &mut maps)?;
    let mut workspace = Workspace::lock();
    scrub(|| process.search(matcher, &mut workspace, &(0..0)))?;
    let smaps = read_smaps_if_needed(&workspace, &path("smaps"))?;
    Ok(workspace.report(matcher, |address| mappings::place_of(address, &smaps, None)))
}

/// The kernel walks every page to write this file, and a clean scan has nothing to look up in it.
fn read_smaps_if_needed(workspace: &Workspace, path: &str) -> io::Result<Vec<u8>> {
    if workspace.0.pieces.is_empty() {
        Ok(Vec::new())
    } else {
        fs::read(path)
    }
}

struct Process<'a> {
    memory: File,
    maps: &'a [u8],
    pagemap: File,
    page_size: u64,
}

impl<'a> Process<'a> {
    fn open(memory: &str, maps: &str, pagemap: &str, listing: &'a mut Vec<u8>) -> io::Result<Self> {
        let open = |path: &str| {
            File::open(path).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot open {path}: {error}"))
            })
        };
        listing.clear();
        open(maps)?.read_to_end(listing)?;
        if listing.is_empty() {
            return Err(process_ended());
        }
        Ok(Self {
            memory: open(memory)?,
            maps: listing,
            pagemap: open(pagemap)?,
            page_size: super::system::page_size(),
        })
    }

    /// An emulator's `/proc` may describe other addresses than the program's, and would hide every copy.
    fn check_that_it_is_this_one(&self) -> io::Result<()> {
        let marker = *b"residue marker";
        let address = ptr::from_ref(black_box(&marker)).addr() as u64;
        let (mut seen, mut entry) = ([0; 14], [0; 8]);
        self.memory.read_exact_at(&mut seen, address)?;
        self.pagemap
            .read_exact_at(&mut entry, address / self.page_size * 8)?;
        if seen == marker && was_written(&entry) {
            return Ok(());
        }
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "/proc/self does not show this process's memory",
        ))
    }

    fn search(
        &self,
        matcher: &Matcher,
        workspace: &mut Workspace,
        skipped: &Range<u64>,
    ) -> io::Result<()> {
        let mut search = |range: Range<u64>| {
            let parts = [
                range.start..range.end.min(skipped.start),
                range.start.max(skipped.end)..range.end,
            ];
            parts.into_iter().try_for_each(|range| {
                let address = range.start;
                workspace.search(
                    matcher,
                    Memory {
                        process: self,
                        range,
                    },
                    address,
                )
            })
        };
        for line in mappings::lines(self.maps) {
            let mapping = Mapping::parse(line)
                .ok_or_else(|| io::Error::other("cannot parse the list of mappings"))?;
            if mapping.is_shared() {
                // Its pages can hold data without being mapped in.
                if mapping.is_writable() || mapping.is_unlinked() {
                    search(mapping.range)?;
                }
            } else if !mapping.is_the_kernels() {
                self.for_each_written_run(mapping.range, &mut search)?;
            }
        }
        Ok(())
    }

    /// Visits the runs of pages that the process has written. The others are zero, or a file's.
    fn for_each_written_run(
        &self,
        range: Range<u64>,
        mut visit: impl FnMut(Range<u64>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut entries = [0; 2048];
        let (mut run_start, mut address) = (None, range.start);
        while address < range.end {
            let pages = ((range.end - address) / self.page_size).min(entries.len() as u64 / 8);
            let entries = &mut entries[..pages as usize * 8];
            self.pagemap
                .read_exact_at(entries, address / self.page_size * 8)?;
            // Allocators reserve far more than they touch, so a uniform stretch is judged at once.
            let uniform = entries[8..] == entries[..entries.len() - 8];
            let (step, judged) = if uniform {
                (pages, 1)
            } else {
                (1, pages as usize)
            };
            for entry in entries.chunks_exact(8).take(judged) {
                if was_written(entry) {
                    run_start.get_or_insert(address);
                } else if let Some(start) = run_start.take() {
                    visit(start..address)?;
                }
                address += step * self.page_size;
            }
        }
        run_start.map_or(Ok(()), |start| visit(start..range.end))
    }
}

/// Whether a `pagemap` entry is that of a private page, in memory or in swap.
fn was_written(entry: &[u8]) -> bool {
    const PRESENT_OR_SWAPPED: u8 = 0b1100_0000;
    const FILE_PAGE: u8 = 0b0010_0000;

    let flags = if cfg!(target_endian = "little") {
        entry[7]
    } else {
        entry[0]
    };
    flags & PRESENT_OR_SWAPPED != 0 && flags & FILE_PAGE == 0
}

/// A range of a process's memory, as a stream.
struct Memory<'a> {
    process: &'a Process<'a>,
    range: Range<u64>,
}

impl Read for Memory<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self
            .range
            .end
            .saturating_sub(self.range.start)
            .min(buffer.len() as u64) as usize;
        if len == 0 {
            return Ok(0);
        }
        let count = match self
            .process
            .memory
            .read_at(&mut buffer[..len], self.range.start)
        {
            Ok(0) => return Err(process_ended()),
            Ok(count) => count,
            // Another thread has unmapped the page, or it is a guard or a device's.
            Err(error) if error.raw_os_error() == Some(libc::EIO) => {
                let page_size = self.process.page_size;
                let count = len.min((page_size - self.range.start % page_size) as usize);
                buffer[..count].fill(0);
                count
            }
            Err(error) => return Err(error),
        };
        self.range.start += count as u64;
        Ok(count)
    }
}

fn addresses(bytes: &[u8]) -> Range<u64> {
    let range = bytes.as_ptr_range();
    range.start.addr() as u64..range.end.addr() as u64
}

fn process_ended() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "the process has ended")
}
