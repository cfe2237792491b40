//! What a scan found.

#![forbid(unsafe_code)]

use std::fmt;
use std::string::String;
use std::vec::Vec;

use super::matcher::{Matcher, Piece};

/// The copies that one scan found. It prints where each lies, and holds no secret byte.
#[derive(Clone, Debug)]
pub struct Report {
    labels: Vec<String>,
    findings: Vec<Finding>,
}

/// One run of 16 bytes or more that equals part of a watched secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The label of the secret.
    pub label: String,
    /// Where in the secret the run starts.
    pub offset: usize,
    /// How long the run is.
    pub len: usize,
    /// Its address, or its offset in the stream.
    pub address: u64,
    /// The kind of memory that holds it.
    pub place: Place,
}

/// The kind of memory that holds a [`Finding`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// An allocator's memory, in use or freed, or any other anonymous mapping.
    Heap,
    /// A thread's stack, in a live or a dead frame.
    Stack,
    /// The vector registers of the scanning thread.
    Registers,
    /// Memory that is left out of core dumps, as secretbuf's pool is: most likely a live secret.
    Protected,
    /// The mapping with this name, such as a program's static data or shared memory.
    Mapping(String),
    /// The stream given to [`Residue::scan_reader`](super::Residue::scan_reader).
    Stream,
}

impl Report {
    pub(super) fn new(
        matcher: &Matcher,
        pieces: &[Piece],
        place_of: impl Fn(u64) -> Place,
    ) -> Self {
        let labels: Vec<String> = matcher.labels().map(String::from).collect();
        let describe = |piece: &Piece| Finding {
            label: labels[piece.secret].clone(),
            offset: piece.offset,
            len: piece.len,
            address: piece.address,
            place: place_of(piece.address),
        };
        let findings = pieces.iter().map(describe).collect();
        Self { labels, findings }
    }

    /// How many copies were found, of all the watched secrets.
    #[must_use]
    pub fn count(&self) -> usize {
        self.findings.len()
    }

    /// How many copies were found of the secrets with this label.
    ///
    /// # Panics
    ///
    /// If no secret has that label, since a misspelt one must not read as zero.
    #[must_use]
    #[track_caller]
    pub fn count_of(&self, label: &str) -> usize {
        assert!(
            self.labels.iter().any(|known| known == label),
            "no secret is watched as `{label}`"
        );
        self.findings
            .iter()
            .filter(|finding| finding.label == label)
            .count()
    }

    /// The copies, in the order that their secrets were watched, then by address.
    #[must_use]
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count() {
            0 => f.write_str("no copy found")?,
            1 => f.write_str("1 copy found:")?,
            count => write!(f, "{count} copies found:")?,
        }
        self.findings
            .iter()
            .try_for_each(|finding| write!(f, "\n  {finding}"))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            label,
            offset,
            len,
            address,
            place,
        } = self;
        write!(
            f,
            "bytes {offset}..{} of `{label}` in {place}",
            offset + len
        )?;
        match place {
            Place::Registers => Ok(()),
            _ => write!(f, " at {address:#x}"),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Heap => f.write_str("the heap"),
            Self::Stack => f.write_str("a stack"),
            Self::Registers => f.write_str("the vector registers"),
            Self::Protected => f.write_str("protected memory (is the secret still live?)"),
            Self::Mapping(name) => write!(f, "the mapping {name}"),
            Self::Stream => f.write_str("the stream"),
        }
    }
}
