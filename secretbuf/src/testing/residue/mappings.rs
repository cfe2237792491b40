//! Reads the list of mappings in `/proc/PID/maps` and `/proc/PID/smaps`.

#![forbid(unsafe_code)]

use std::ops::Range;
use std::string::String;

use super::Place;

pub(super) struct Mapping<'a> {
    pub(super) range: Range<u64>,
    permissions: &'a [u8],
    name: &'a [u8],
}

impl<'a> Mapping<'a> {
    /// Parses a line such as `7f00-7f80 rw-p 00000000 00:00 0   [heap]`.
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        let mut fields = line.splitn(6, |byte| *byte == b' ');
        let (start, end) = std::str::from_utf8(fields.next()?).ok()?.split_once('-')?;
        Some(Self {
            range: u64::from_str_radix(start, 16).ok()?..u64::from_str_radix(end, 16).ok()?,
            permissions: fields.next()?,
            name: fields.nth(3).unwrap_or_default().trim_ascii(),
        })
    }

    pub(super) fn is_shared(&self) -> bool {
        self.permissions.ends_with(b"s")
    }

    pub(super) fn is_writable(&self) -> bool {
        self.permissions.contains(&b'w')
    }

    /// Whether no file on disk is behind it, as with shared anonymous memory and `memfd_create`.
    pub(super) fn is_unlinked(&self) -> bool {
        self.name.is_empty() || self.name.ends_with(b"(deleted)")
    }

    /// Whether the kernel fills it, so that no code of the process can have written there.
    pub(super) fn is_the_kernels(&self) -> bool {
        self.name.starts_with(b"[v")
    }

    /// Whether it looks like the guard that a thread library puts below a stack.
    fn is_stack_guard(&self) -> bool {
        self.permissions == b"---p" && self.range.end - self.range.start <= 64 * 1024
    }
}

pub(super) fn lines(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing
        .split(|byte| *byte == b'\n')
        .filter(|line| !line.is_empty())
}

/// Names the memory at `address`. `own_stack` is an address on the scanning thread's stack.
pub(super) fn place_of(address: u64, smaps: &[u8], own_stack: Option<u64>) -> Place {
    let mut lines = lines(smaps);
    let mut below: Option<Mapping<'_>> = None;
    while let Some(mapping) = lines.by_ref().find_map(Mapping::parse) {
        if !mapping.range.contains(&address) {
            below = Some(mapping);
            continue;
        }
        let flags = lines
            .find(|line| line.starts_with(b"VmFlags:"))
            .unwrap_or_default();
        let is_undumpable = flags.split(|byte| *byte == b' ').any(|flag| flag == b"dd");
        let is_guarded = below
            .is_some_and(|below| below.is_stack_guard() && below.range.end == mapping.range.start);
        let is_own_stack = own_stack.is_some_and(|position| mapping.range.contains(&position));
        return match mapping.name {
            _ if is_undumpable => Place::Protected,
            b"[stack]" => Place::Stack,
            b"[heap]" => Place::Heap,
            [] | [b'[', b'a', b'n', b'o', b'n', b':', ..] if is_guarded || is_own_stack => {
                Place::Stack
            }
            [] | [b'[', b'a', b'n', b'o', b'n', b':', ..] => Place::Heap,
            name => Place::Mapping(String::from_utf8_lossy(name).into_owned()),
        };
    }
    Place::Mapping("that has since been unmapped".into())
}
